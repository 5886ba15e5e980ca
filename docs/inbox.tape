# Renders the picture in kindgi-guide.md. From the root of the repository:
#   go install . && vhs docs/inbox.tape
#   ffmpeg -y -i full.png -vf "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none" docs/inbox.png && rm full.png
Require signoff

Set FontFamily "JetBrains Mono"
Set FontSize 14
Set Width 1040
Set Height 480
Set Padding 8
Set Theme "Catppuccin Mocha"

Type "signoff demo"
Enter
Wait+Screen /Brass desk lamp/
Type@250ms "jjj"
Wait+Screen /Earlier for B-90/
Sleep 1s
Screenshot full.png
Sleep 1s
