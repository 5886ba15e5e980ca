package login_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/config"
	"signoff/internal/login"
)

const (
	id = "0a1b2c3d-0000-4000-8000-00000000000f"

	home = `{"apiUrl":"https://home.test","token":"home-token"}`
	// withProfiles is Kindgi's home file from its version 0.7 on.
	withProfiles = `{"apiUrl":"https://home.test","token":"home-token","profiles":{
		"staging": {"apiUrl":"https://staging.test","token":"staging-token"},
		"prod": {"apiUrl":"https://other-prod.test","token":"other-token"}}}`
	prod = `"Prod": {"url":"https://api.prod.test","token":"prod-token","consoleUrl":"https://prod.test"}`
	lab  = `"my lab": {"url":"https://lab.test","tokenEnv":"LAB_TOKEN"}`

	homeLogin    = "home.test https://home.test home-token"
	prodLogin    = "Prod https://api.prod.test prod-token"
	stagingLogin = "staging https://staging.test staging-token"
	otherLogin   = "kindgi-prod https://other-prod.test other-token"
)

// machine is a command line, and what is set up around it.
type machine struct {
	request login.Request
	// env and references are separated by commas. profiles is the inside of that object in the config file.
	env, references        string
	folder, home, profiles string
	hasStore               bool

	// want is each login's name, address and token. For one that cannot be used, it is the name and "fails".
	want, wantInError string
}

func check(t *testing.T, machines map[string]machine) {
	for name, m := range machines {
		t.Run(name, func(t *testing.T) {
			found, err := login.Find(m.setUp(t))
			if m.wantInError != "" {
				require.ErrorContains(t, err, m.wantInError)
				assert.NotContains(t, err.Error(), "secret")
				return
			}
			require.NoError(t, err)
			var got []string
			for _, l := range found {
				switch {
				case l.Err != nil:
					got = append(got, l.Name+" fails")
				case l.Store != "":
					got = append(got, l.Name)
				default:
					got = append(got, l.Name+" "+l.URL.String()+" "+l.Token)
				}
			}
			assert.Equal(t, m.want, strings.Join(got, ", "))
		})
	}
}

func (m machine) setUp(t *testing.T) login.Request {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, name := range []string{login.URLVariable, login.TokenVariable, login.ProfileVariable, "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
	isComma := func(r rune) bool { return r == ',' }
	for _, pair := range strings.FieldsFunc(m.env, isComma) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	files := map[string]string{
		".kindgirc.json": m.folder, ".kindgi/config.json": m.home, "config.json": `{"profiles":{` + m.profiles + `}}`,
	}
	if m.hasStore {
		files[".local/share/signoff/signoff.db"] = ""
	}
	for path, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	var err error
	m.request.Config, err = config.Read("config.json")
	require.NoError(t, err)
	for _, text := range strings.FieldsFunc(m.references, isComma) {
		reference, err := login.ParseReference(text)
		require.NoError(t, err)
		m.request.References = append(m.request.References, reference)
	}
	return m.request
}

func profiles(names ...string) login.Request { return login.Request{Profiles: names} }
func link(base string) string                { return base + "/console/approvals/" + id }

func TestTheUsualLogin(t *testing.T) {
	const url, token = "KINDGI_API_URL=", ",KINDGI_API_TOKEN="
	const both = url + "https://env.test" + token + "env"
	const dev = `{"apiUrl":"http://[::1]:4000","token":"dev","packServicePort":1}`
	check(t, map[string]machine{
		"nothing":                {hasStore: true, wantInError: "no login found"},
		"the home file":          {home: home, want: homeLogin},
		"the folder before home": {folder: dev, home: home, want: "[::1]:4000 http://[::1]:4000 dev"},
		"variables before files": {env: both, folder: "broken", want: "env.test https://env.test env"},
		"flags before variables": {
			request: login.Request{URL: "flag.test", Token: "flag"}, env: both, want: "flag.test https://flag.test flag",
		},
		"a given token, a stored URL":   {env: token + "env", home: home, want: "home.test https://home.test env"},
		"the same address, spelled out": {env: url + "HTTPS://Home.Test:443/", home: home, want: homeLogin},
		"this machine by another name": {
			env: url + "localhost:4000", home: dev, want: "localhost:4000 http://localhost:4000 dev",
		},
		"the other file's token": {env: url + "https://home.test", folder: dev, home: home, want: homeLogin},
		"a folder with only an address": {
			folder: `{"apiUrl":"https://cloned.test"}`, home: home, wantInError: "stored for another address",
		},
		"another port":                {env: url + "home.test:8443", home: home, wantInError: "another address"},
		"another path":                {env: url + "home.test/other", home: home, wantInError: "another address"},
		"a token with no address":     {env: url + "env.test", home: `{"token":"a"}`, wantInError: "no apiUrl beside it"},
		"values that are not strings": {folder: `{"apiUrl":7,"token":null}`, home: home, want: homeLogin},
		"broken JSON":                 {home: "{\n\"token\": secret}", wantInError: "is not valid JSON at line 2"},
		"a file saved on Windows":     {home: "\ufeff" + home + "\r\n", want: homeLogin},
		"a copied header and address": {
			env: url + " https://env.test/v1/ " + token + "Bearer abc\r\n", want: "env.test https://env.test abc",
		},
		"clear text": {env: url + "http://lan.test" + token + "env", wantInError: "--allow-http"},
		"clear text, allowed": {
			request: login.Request{AllowHTTP: true}, env: url + "http://lan.test" + token + "env",
			want: "lan.test http://lan.test env",
		},
		"a password in the address": {
			env: url + "https://me:secret@env.test" + token + "env", wantInError: "user name or password",
		},
		"a broken token": {env: url + "env.test" + token + "secret\u200b", wantInError: "copy it again"},
	})
}

func TestProfiles(t *testing.T) {
	const staging = "KINDGI_PROFILE=staging"
	check(t, map[string]machine{
		"the flag beats every variable": {
			request: profiles("prod"), profiles: prod, env: staging + ",KINDGI_API_TOKEN=env", want: prodLogin,
		},
		"an unknown name":      {request: profiles("qa"), profiles: prod, wantInError: "they have: Prod"},
		"Kindgi's by the flag": {request: profiles("staging"), home: withProfiles, want: stagingLogin},
		"Kindgi's by the variable, past the folder": {
			env: staging, folder: "broken", home: withProfiles, want: stagingLogin,
		},
		"signoff's by the variable": {env: "KINDGI_PROFILE=prod", profiles: prod, home: home, want: prodLogin},
		"a shared name is signoff's to the flag": {
			request: profiles("prod"), profiles: prod, home: withProfiles, want: prodLogin,
		},
		"a shared name is Kindgi's to the variable": {
			env: "KINDGI_PROFILE=prod", profiles: prod, home: withProfiles, want: otherLogin,
		},
		"the variable with an unknown name": {env: staging, home: home, wantInError: "KINDGI_PROFILE: neither"},
		"the variable with a broken file":   {env: staging, home: "{", wantInError: "not valid JSON"},
		"the variable beside a token": {
			env: staging + ",KINDGI_API_TOKEN=secret", home: withProfiles, wantInError: "are both set",
		},
		"the variable beside an address": {
			env: staging + ",KINDGI_API_URL=staging.test", home: withProfiles, wantInError: "are both set",
		},
		"another --url": {
			request: login.Request{URL: "home.test", Token: "secret"}, env: staging, home: withProfiles,
			wantInError: "not the address of profile staging",
		},
		"its own --url, and a --token": {
			request: login.Request{URL: "staging.test/", Token: "flag"}, env: staging, home: withProfiles,
			want: "staging https://staging.test flag",
		},
		"Kindgi's is not found by its address": {
			env: "KINDGI_API_URL=staging.test", home: withProfiles, wantInError: "pass --profile staging",
		},
		"Kindgi's is not used unnamed": {
			home: `{"profiles":{"qa":{"apiUrl":"qa.test","token":"secret"}}}`, wantInError: "--profile (qa) or --all",
		},
		"a token in a variable": {profiles: lab, env: "LAB_TOKEN=lab", want: "my-lab https://lab.test lab"},
		"an unset variable":     {profiles: lab, wantInError: "from LAB_TOKEN, which is not set"},
		"a token in place of its variable": {
			profiles: `"p": {"url":"p.test","tokenEnv":"kgi_ak_secret"}`, wantInError: "which is not set",
		},
		"Kindgi's variable as a profile's goes to no other address": {
			profiles: `"p": {"url":"p.test","tokenEnv":"KINDGI_API_TOKEN"}`, env: "KINDGI_API_TOKEN=env", home: home,
			want: homeLogin,
		},
	})
}

func TestSeveralLogins(t *testing.T) {
	all := login.Request{All: true}
	check(t, map[string]machine{
		"all of them": {
			request: all, profiles: prod, home: withProfiles, hasStore: true,
			env: "KINDGI_API_URL=home.test,KINDGI_API_TOKEN=env",
			want: prodLogin + ", " + stagingLogin + ", " + otherLogin +
				", home.test https://home.test env, home.test-2 https://home.test home-token, local",
		},
		"each once": {
			request: all, folder: home, home: home, env: "KINDGI_API_URL=home.test",
			profiles: `"a": {"url":"home.test/","token":"Bearer home-token"}, "b": {"url":"home.test","token":"home-token"}`,
			want:     "a https://home.test home-token",
		},
		"none at all": {request: all, wantInError: "no login found"},
		"those that fail stop no other": {
			request: all, profiles: prod + "," + lab, home: "{", want: prodLogin + ", my-lab fails, kindgi fails",
		},
		"the default store beside this shell's": {
			request: login.Request{All: true, Local: true}, env: "XDG_DATA_HOME=/nowhere", hasStore: true,
			want: "local-default, local",
		},
		"repeated, with the embedded runtime": {
			request: login.Request{Profiles: []string{"staging", "local", "staging"}, Local: true}, home: withProfiles,
			profiles: `"local": {"url":"localhost","token":"dev"}`,
			want:     stagingLogin + ", local http://localhost dev, embedded",
		},
		"profiles and no other login": {profiles: prod + "," + lab, hasStore: true, want: prodLogin + ", my-lab fails"},
		"profiles and another login":  {profiles: prod + "," + lab, home: home, want: homeLogin},
	})
}

func TestReferencesPickLogins(t *testing.T) {
	check(t, map[string]machine{
		"a link to a profile's console": {references: link("https://prod.test"), profiles: prod, home: home, want: prodLogin},
		"a link to the usual login":     {references: link("https://home.test"), profiles: prod, home: home, want: homeLogin},
		"a link to no login": {
			references: link("https://other.test"), env: "KINDGI_API_TOKEN=env", home: home, wantInError: "matches no login",
		},
		"a link against the flag": {
			references: link("https://home.test"), request: profiles("prod"), profiles: prod, home: home,
			wantInError: "matches no login",
		},
		"a link against the variable": {
			references: link("https://home.test"), env: "KINDGI_PROFILE=staging", home: withProfiles,
			wantInError: "matches no login",
		},
		"a link to a profile of Kindgi's": {
			references: link("https://staging.test"), home: withProfiles, wantInError: "pass --profile staging",
		},
		"names": {
			references: "staging/" + id + ",prod/" + id + ",local/" + id, profiles: prod, home: withProfiles, hasStore: true,
			want: stagingLogin + ", " + prodLogin + ", local",
		},
		"a bare id beside a name": {
			references: "staging/" + id + "," + id, home: withProfiles, want: stagingLogin + ", " + homeLogin,
		},
		"a name against the flag": {
			references: "staging/" + id, request: profiles("prod"), home: withProfiles,
			wantInError: `no login in use is called "staging"`,
		},
	})
}

func TestParseReference(t *testing.T) {
	for text, want := range map[string]login.Reference{
		"0A1B2C3D-0000-4000-8000-00000000000F\r\n": {ID: id},
		"Prod/eu/" + id:       {ID: id, Deployment: "Prod/eu"},
		"127.0.0.1:4000/0a1b": {ID: "0a1b", Prefix: true, Deployment: "127.0.0.1:4000"},
		"0A1B2c":              {ID: "0a1b2c", Prefix: true},
		"(https://K.test/eu/console/approvals/" + id + "/?x=1#y).": {ID: id, LinkBase: "https://k.test/eu"},
	} {
		got, err := login.ParseReference(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{
		"", "0a1", "list", "prod/", "https://k.test/" + id,
		"https://k.test/console/runs/" + id, "https://k.test/console/approvals/0a1b",
	} {
		_, err := login.ParseReference(text)
		assert.ErrorContains(t, err, "names no approval", text)
	}
}
