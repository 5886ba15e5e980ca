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
Wait+Screen /Brass desk lamp/
Show
Sleep 2s

# A change to an order: what was asked, what its ids name, old and new, and an earlier decision on it.
Type@250ms "jjj"
Sleep 4.5s

# An edit that flips an auth check. Reject it, and say why.
Type "j"
Sleep 3s
Type "r"
Sleep 1s
Type "That lets everyone but admins in"
Sleep 700ms
Enter

# A refund far above its precedent, then a card that nobody mentioned.
Sleep 3s
Down
Sleep 3.5s

# Choose the shell commands. The force push starts dropped. Approve the rest, which leave after three seconds.
Type "/tool:shell.run"
Enter
Sleep 700ms
Type "*"
Sleep 700ms
Type "a"
Sleep 5s
Enter
Sleep 5.5s
