// Package manual_test checks that every reference to the manual leads somewhere.
package manual_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	repository = os.DirFS("../..")

	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
	pageName    = regexp.MustCompile(`\bdocs/[a-z-]+\.md\b`)
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, file)
	require.NoError(t, err)
	return string(text)
}

// find returns what the pattern captures in a page, outside its code blocks.
func find(t *testing.T, pattern *regexp.Regexp, page string) (captured []string) {
	t.Helper()
	prose := codeBlock.ReplaceAllString(read(t, page), "")
	for _, match := range pattern.FindAllStringSubmatch(prose, -1) {
		captured = append(captured, match[1])
	}
	return captured
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	for _, title := range find(t, heading, page) {
		words := punctuation.ReplaceAllString(strings.ToLower(title), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := fs.Glob(repository, "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	return pages
}

func exists(file string) bool {
	_, err := fs.Stat(repository, file)
	return err == nil
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	for _, page := range append(manualPages(t), "README.md", "CHANGELOG.md") {
		for _, target := range find(t, link, page) {
			if strings.Contains(target, "://") {
				continue
			}
			name, anchor, hasAnchor := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = path.Join(path.Dir(page), name)
			}
			if assert.True(t, exists(file), "%s links to %s, which is missing", page, target) && hasAnchor {
				assert.Contains(t, anchorsOf(t, file), anchor, "%s links to %s", page, target)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	assert.Subset(t, find(t, link, "README.md"), manualPages(t))
}

func TestTheSourceNamesOnlyPagesThatExist(t *testing.T) {
	err := fs.WalkDir(repository, ".", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") {
			for _, page := range pageName.FindAllString(read(t, file), -1) {
				assert.True(t, exists(page), "%s names %s, which is missing", file, page)
			}
		}
		return err
	})
	require.NoError(t, err)
}
