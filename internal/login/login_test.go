package login_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/login"
)

func TestFind(t *testing.T) {
	const home = `{"apiUrl":"https://home.test","token":"home-token"}`
	profiles := login.Config{Profiles: map[string]login.Profile{"Prod": {URL: "https://api.prod.test", Token: "prod-token", ConsoleURL: "https://prod.test"}}}
	for name, c := range map[string]struct {
		request            login.Request
		envURL, envToken   string
		folder, home       string
		want, wantsInError string
	}{
		"nothing":                       {wantsInError: "no login found"},
		"the home file":                 {home: home, want: "https://home.test home-token"},
		"the folder before home":        {folder: `{"apiUrl":"http://127.0.0.1:4000","token":"dev","packServicePort":1}`, home: home, want: "http://127.0.0.1:4000 dev"},
		"variables before files":        {envURL: "https://env.test", envToken: "env", folder: "broken", want: "https://env.test env"},
		"flags before variables":        {request: login.Request{URL: "flag.test", Token: "flag"}, envURL: "https://env.test", envToken: "env", want: "https://flag.test flag"},
		"a given token, a stored URL":   {envToken: "env", home: home, want: "https://home.test env"},
		"the same address, spelled out": {envURL: "HTTPS://Home.Test:443/", home: home, want: "https://home.test home-token"},
		"this machine by another name":  {envURL: "localhost:4000", home: `{"apiUrl":"http://[::1]:4000","token":"dev"}`, want: "http://localhost:4000 dev"},
		"the other file's token":        {envURL: "https://home.test", folder: `{"apiUrl":"https://dev.test","token":"dev"}`, home: home, want: "https://home.test home-token"},
		"a folder with only an address": {folder: `{"apiUrl":"https://cloned.test"}`, home: home, wantsInError: "stored for another address"},
		"another port":                  {envURL: "https://home.test:8443", home: home, wantsInError: "stored for another address"},
		"another path":                  {envURL: "https://home.test/other", home: home, wantsInError: "stored for another address"},
		"a token with no address":       {envURL: "https://env.test", home: `{"token":"loose"}`, wantsInError: "no apiUrl beside it"},
		"values that are not strings":   {folder: `{"apiUrl":7,"token":null}`, home: home, want: "https://home.test home-token"},
		"broken JSON":                   {home: "{\n\"token\": secret}", wantsInError: "config.json is not valid JSON at line 2"},
		"a file saved on Windows":       {home: "\ufeff" + home + "\r\n", want: "https://home.test home-token"},
		"a copied header and address":   {envURL: " https://env.test/v1/ ", envToken: "Bearer abc\r\n", want: "https://env.test abc"},
		"clear text":                    {envURL: "http://lan.test", envToken: "env", wantsInError: "--allow-http"},
		"clear text, allowed":           {request: login.Request{AllowHTTP: true}, envURL: "http://lan.test", envToken: "env", want: "http://lan.test env"},
		"a password in the address":     {envURL: "https://me:secret@env.test", envToken: "env", wantsInError: "user name or password"},
		"a broken token":                {envURL: "https://env.test", envToken: "secret\u200b", wantsInError: "copy it again"},
		"a profile":                     {request: login.Request{Profile: "prod", Config: profiles}, envToken: "env", want: "https://api.prod.test prod-token"},
		"an unknown profile":            {request: login.Request{Profile: "qa", Config: profiles}, wantsInError: "it has: Prod"},
		"a link to a profile's console": {request: login.Request{LinkBase: "https://prod.test", Config: profiles}, home: home, want: "https://api.prod.test prod-token"},
		"a link to the usual login":     {request: login.Request{LinkBase: "https://home.test", Config: profiles}, home: home, want: "https://home.test home-token"},
		"a link to no login":            {request: login.Request{LinkBase: "https://other.test"}, envToken: "env", home: home, wantsInError: "matches no login"},
		"a link against the profile":    {request: login.Request{LinkBase: "https://home.test", Profile: "prod", Config: profiles}, home: home, wantsInError: "matches no login"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			t.Setenv("HOME", dir)
			t.Setenv(login.URLVariable, c.envURL)
			t.Setenv(login.TokenVariable, c.envToken)
			require.NoError(t, os.Mkdir(".kindgi", 0o700))
			require.NoError(t, os.WriteFile(".kindgirc.json", []byte(c.folder), 0o600))
			require.NoError(t, os.WriteFile(filepath.Join(".kindgi", "config.json"), []byte(c.home), 0o600))

			found, err := login.Find(c.request)
			if c.wantsInError != "" {
				require.ErrorContains(t, err, c.wantsInError)
				assert.NotContains(t, err.Error(), "secret")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, found.URL.String()+" "+found.Token)
		})
	}
}

func TestParseReference(t *testing.T) {
	const id = "0a1b2c3d-0000-4000-8000-00000000000f"
	for text, want := range map[string]login.Reference{
		"0A1B2C3D-0000-4000-8000-00000000000F\r\n": {ID: id},
		"0A1B2c": {ID: "0a1b2c", Prefix: true},
		"(https://K.test/eu/console/approvals/" + id + "/?x=1#y).": {ID: id, LinkBase: "https://k.test/eu"},
	} {
		got, err := login.ParseReference(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "0a1", "list", "https://k.test/console/runs/" + id, "https://k.test/console/approvals/0a1b"} {
		_, err := login.ParseReference(text)
		assert.ErrorContains(t, err, "names no approval", text)
	}
}
