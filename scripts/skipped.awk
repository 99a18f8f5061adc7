# Reads the output of `go test -v`. It prints what `go test` would, or everything if verbose is set,
# and then how many tests were skipped for each reason.
function show(text) { if (!verbose) { printf "%s", text; fflush() } }

verbose { print; fflush() }
/^=== (RUN|PAUSE|CONT|NAME)/ { test = $3; next }
/^ *--- (PASS|SKIP|FAIL): / {
  if ($2 == "FAIL:") show($0 "\n" logs[$3])
  if ($2 == "SKIP:" && !skips[last[$3]]++) { reasons[++count] = last[$3]; example[last[$3]] = $3 }
  test = ""
  next
}
/^PASS$/ { next }
# A package ends. If a test is still running, it crashed.
/^(ok  |FAIL|\?   )\t/ { show(logs[test]); test = ""; split("", logs); split("", last) }
test == "" { show($0 "\n"); next }
{
  logs[test] = logs[test] $0 "\n"
  sub(/^ *([^ ]+\.go:[0-9]+: )?/, "")
  if ($0 != "") last[test] = $0
}

END {
  print count ? "Skipped:" : "No test was skipped."
  for (i = 1; i <= count; i++) {
    others = skips[reasons[i]] - 1
    printf "  %s%s: %s\n", example[reasons[i]], others ? " and " others " more" : "", reasons[i]
  }
}
