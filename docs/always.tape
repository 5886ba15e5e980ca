# Renders the picture in coding-agent-guide.md, with a hook that is fed by hand. From the root of the repository:
#   go install . && vhs docs/always.tape
#   ffmpeg -y -i full.png -vf "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none" docs/always.png && rm full.png
Require signoff

Set FontFamily "JetBrains Mono"
Set FontSize 14
Set Width 1040
Set Height 480
Set Padding 8
Set Theme "Catppuccin Mocha"
Set TypingSpeed 2ms

Type `unset ${!XDG_@} ${!SIGNOFF_@} CLAUDE_CONFIG_DIR; export HOME=$(mktemp -d) USER=ada`
Enter
Type `git init -q -b fix-tax ~/code/shop && cd ~/code/shop && signoff hook install claude --yes --use read,work`
Enter
Type `echo '{"hook_event_name":"PermissionRequest","session_id":"5f3a91c2","cwd":"'$PWD'","permission_mode":"default",`
Enter
Type `"tool_name":"Bash","tool_input":{"command":"go test ./cart && git push","description":"Test the fix and push it"},`
Enter
Type `"permission_suggestions":[{"type":"addRules"}]}' | signoff hook claude --wait 1m >/dev/null 2>&1 &`
Enter
Type "clear; signoff --local"
Enter
Wait+Screen /Test the fix/
Sleep 1s
Type "A"
Wait+Screen /exactly/
Sleep 1s
Screenshot full.png
Sleep 1s
