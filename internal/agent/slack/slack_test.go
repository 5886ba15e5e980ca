package slack_test

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent/slack"
	"signoff/internal/testenv"
)

// webhooks answers in process, so that the tests can run on synctest's clock.
var webhooks = http.NewServeMux()

func TestMain(m *testing.M) {
	http.DefaultTransport = client.InProcess(webhooks)
	data, err := os.MkdirTemp("", "slack")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(data)
	if err := errors.Join(os.Mkdir(filepath.Join(data, "signoff"), 0o700), os.Setenv("XDG_DATA_HOME", data)); err != nil {
		panic(err)
	}
	testenv.Run(m)
}

type post struct {
	gjson.Result
	at time.Time
}

// channel is a webhook that answers with its statuses in turn, and then with 200.
type channel struct {
	t     *testing.T
	url   string
	posts chan post

	mu       sync.Mutex
	statuses []int
	logged   []string
}

// neverAnswers is the status of a webhook that hangs.
const neverAnswers = 0

func newChannel(t *testing.T, statuses ...int) *channel {
	c := &channel{t: t, posts: make(chan post, 100), statuses: statuses}
	// Each webhook has a spool of its own.
	path := "/hook-secret/" + rand.Text()
	c.url = "https://slack.test" + path
	webhooks.Handle(path, c)
	return c
}

func (c *channel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.posts <- post{gjson.ParseBytes(body), time.Now()}
	status := http.StatusOK
	c.mu.Lock()
	if len(c.statuses) > 0 {
		status = c.statuses[0]
		c.statuses = c.statuses[1:]
	}
	c.mu.Unlock()
	if status == neverAnswers {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Location", "/elsewhere")
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "2")
	}
	w.WriteHeader(status)
}

// notifier stands for one process.
func (c *channel) notifier(notices ...client.Notice) *slack.Notifier {
	notifier := slack.Start(c.url, "signoff --local", func(line string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.logged = append(c.logged, line)
	})
	for _, notice := range notices {
		notifier.Notify(notice)
	}
	return notifier
}

func refunds(from, to int) []client.Notice {
	var notices []client.Notice
	for i := from; i < to; i++ {
		notices = append(notices, client.Notice{ApprovalID: "a" + strconv.Itoa(i), Agent: "bot", Tool: "refund"})
	}
	return notices
}

func TestANameCannotMentionOrLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const bait = "<!channel> @here <https://bait.example|click> &lt;\u202e"
		c := newChannel(t)
		long := bait + strings.Repeat("\u200b", 5000)
		c.notifier(client.Notice{ApprovalID: "a1", Agent: bait, Project: bait, Tool: long}).Close(time.Minute)
		message := <-c.posts
		assert.Empty(t, c.logged)
		assert.Equal(t, "An agent waits for a reviewer: signoff --local a1", message.Get("text").Str)
		assert.JSONEq(t, `["plain_text","plain_text"]`, message.Get("blocks.#.text.type").Raw)
		words := message.Get("blocks.0.text.text").Str
		assert.Contains(t, words, "channel")
		assert.NotRegexp(t, "[<>@&\u202e]|://|bait\\.example", words)
		assert.Less(t, len([]rune(words)), 3000)
	})
}

func TestASecretInANameIsMaskedBeforeItIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChannel(t)
		notice := client.Notice{ApprovalID: "a1", Agent: "DB_PASS=hunter2", Tool: "postgres://ada:hunter2@db/shop"}
		notice.Project = strings.Repeat("shop ", 11) + "ghp_hunter2" + strings.Repeat("A1", 16)
		c.notifier(notice).Close(time.Minute)
		message := <-c.posts
		assert.Equal(t, 3, strings.Count(message.Raw, "•••"))
		assert.NotContains(t, message.Raw, "hunt")
	})
}

func TestABurstIsFoldedIntoADigestASecondLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChannel(t)
		notifier := c.notifier(refunds(0, 1)...)
		first := <-c.posts
		for _, notice := range refunds(1, 51) {
			notifier.Notify(notice)
		}
		notifier.Close(time.Minute)
		require.Len(t, c.posts, 1)
		second := <-c.posts
		assert.GreaterOrEqual(t, second.at.Sub(first.at), time.Second)
		assert.Equal(t, "50 requests wait for a reviewer: signoff --local", second.Get("text").Str)
		assert.Contains(t, second.Get("blocks.0.text.text").Str, "50 × bot wants to call refund")
	})
}

func TestARateLimitHoldsBackTheMessagesOfEveryProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChannel(t, http.StatusTooManyRequests)
		one := c.notifier(refunds(0, 1)...)
		refused := <-c.posts
		other := c.notifier(refunds(1, 3)...)
		one.Close(time.Minute)
		other.Close(time.Minute)
		require.Len(t, c.posts, 1)
		again := <-c.posts
		assert.GreaterOrEqual(t, again.at.Sub(refused.at), 2*time.Second)
		assert.Contains(t, again.Get("text").Str, "3 requests")
		assert.Empty(t, c.logged)
	})
}

func TestAFailureIsLoggedWithoutTheWebhook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, statuses := range [][]int{{http.StatusNotFound}, {http.StatusTemporaryRedirect}, {500, 502, 503}} {
			c := newChannel(t, statuses...)
			c.notifier(refunds(1, 2)...).Close(time.Minute)
			assert.Len(t, c.posts, len(statuses))
			require.Len(t, c.logged, 1)
			assert.Contains(t, c.logged[0], "a1")
			assert.NotContains(t, c.logged[0], "hook-secret")
		}
	})
}

func TestWhatACloseDropsIsLoggedAndNotPostedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChannel(t, neverAnswers)
		notifier := c.notifier(refunds(0, 3)...)
		<-c.posts
		notifier.Close(0)
		assert.Len(t, c.logged, 3)
		c.notifier(refunds(7, 8)...).Close(time.Minute)
		assert.Equal(t, "An agent waits for a reviewer: signoff --local a7", (<-c.posts).Get("text").Str)
	})
}
