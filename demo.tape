# Renders docs/demo.gif:  go install . && vhs demo.tape
Output docs/demo.gif

Require signoff

Set FontFamily "JetBrains Mono"
Set FontSize 14
Set Width 1125
Set Height 640
Set Padding 8
Set Theme "Catppuccin Mocha"
Set Framerate 12
Set TypingSpeed 70ms

Hide
Type "signoff demo"
Enter
Wait+Screen /The run is waiting/
Show
Sleep 2.5s

# Approve one, with a rationale.
Type "a"
Sleep 1s
Type "The photo shows the crack"
Sleep 700ms
Enter
Sleep 1.5s

# Look at a migration.
Type "j"
Sleep 2.5s

# Choose every refund. The step puts the odd one first; drop it, and approve the rest.
Type "k*"
Sleep 1s
Type "a"
Sleep 3s
Tab
Sleep 2s
Type "x"
Sleep 1s
Tab
Sleep 500ms
Type "Within policy"
Sleep 700ms
Enter
Sleep 2s
Escape
Sleep 700ms

# Find the call that hides characters.
Type "/bank"
Sleep 500ms
Enter
Sleep 3s
