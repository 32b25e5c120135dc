# The assembler reads the exporter into the program, which the compiler's dependency lists miss.
$(BUILD)/bridge/go/exporter.o: $(wildcard bridge/go/exporter/*.go)

# The exporter compiles only as part of Go's compiler, so an overlay puts it there.
lint-go:
	@unformatted=$$(gofmt -l bridge/go/exporter tests/cases/go); [ -z "$$unformatted" ] || { echo "$$unformatted"; false; }
	@mkdir -p $(BUILD)/vet && cd $(BUILD)/vet && compiler=$$(go env GOROOT)/src/cmd/compile && \
	    for file in hook export; do sed 1,2d $(CURDIR)/bridge/go/exporter/$$file.go >$$file.go; done && \
	    printf '{"Replace": {"%s": "hook.go", "%s": "export.go"}}' \
	        "$$compiler/internal/ssa/storeproof.go" "$$compiler/storeproof.go" >overlay.json && \
	    go vet -pgo=off -gcflags=cmd/...=-dwarf=false -overlay overlay.json cmd/compile

.PHONY: lint-go
