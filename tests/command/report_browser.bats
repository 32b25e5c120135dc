#!/usr/bin/env bats
# The report's page in a real browser.
# Runs once: the browser is slow to start.

load ../support/common
load ../support/programs

@test "the page opens in Chromium with nothing on the console" {
    needs_program chromium
    read_between '"<script>console.log(1)</script><img src=x>"' | ssa_file before.ssa
    without_first_store <before.ssa >after.ssa
    run -1 storeproof check before.ssa after.ssa --out c
    run -0 storeproof report c
    # The outer page shows that the report is loaded, and that a message would be seen.
    echo '<iframe src="c/report.html" onload="console.error(this.contentDocument.title)"></iframe>' >outer.html
    run -0 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --allow-file-access-from-files --user-data-dir=profile --enable-logging=stderr \
        --dump-dom "file://$PWD/outer.html"
    run -0 grep CONSOLE <<<"$output"
    [[ ${#lines[@]} == 1 && $output == *'"c: 1 finding | storeproof"'* ]]
}
