name: signoff
version: ${VERSION}
arch: ${ARCH}
section: utils
maintainer: The signoff maintainers
description: Terminal inbox for approving what AI agents want to do
recommends: [ca-certificates]
contents:
  - {src: dist/stage/signoff, dst: /usr/bin/signoff}
  - {src: dist/stage/man/*, dst: /usr/share/man/man1/}
  - {src: dist/stage/completions/signoff.bash, dst: /usr/share/bash-completion/completions/signoff}
  - {src: dist/stage/completions/_signoff, dst: /usr/share/zsh/vendor-completions/_signoff}
  - {src: dist/stage/completions/signoff.fish, dst: /usr/share/fish/vendor_completions.d/signoff.fish}
  - {src: dist/stage/CHANGELOG.md, dst: /usr/share/doc/signoff/CHANGELOG.md}
  - {src: dist/stage/docs/*.md, dst: /usr/share/doc/signoff/}
  - {src: dist/stage/docs/*.png, dst: /usr/share/doc/signoff/}
  - {src: dist/stage/docs/recipes/*, dst: /usr/share/doc/signoff/recipes/}
