package inspect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func TestAStrictIdentityKeepsDigitsRepeatsAndRemarks(t *testing.T) {
	same := func(a, b string) bool {
		return inspect.IdentifyStrictly(jsonvalue.Parse(a)) == inspect.IdentifyStrictly(jsonvalue.Parse(b))
	}
	assert.True(t, same(`{"a":[{"b":1,"c":"é"}],"d":2}`, `{"d":2, "a":[{"c":"\u00e9","b":1}]}`))
	assert.False(t, same(`{"a":[5]}`, `{"a":[5.0]}`))
	assert.False(t, same(`[12345678901234567890]`, `[12345678901234567891]`))
	assert.False(t, same(`{"a":1,"a":2}`, `{"a":2,"a":1}`))
	assert.False(t, same(`{"command":"ls","description":"one"}`, `{"command":"ls","description":"two"}`))
}
