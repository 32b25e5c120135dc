# The assembler reads these texts into the command, which the compiler's dependency lists miss.
$(BUILD)/cli/report/page.o: cli/report/page.css
$(BUILD)/cli/cmd_man.o: $(wildcard cli/help/*.man)
$(BUILD)/cli/cmd_completion.o: $(wildcard cli/help/completion.*)
