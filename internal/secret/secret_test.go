package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/secret"
)

// random makes a secret at run time, so that no scanner finds one in this file.
func random(seed byte, length int) string {
	raw := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(raw) // it never fails
	return base64.StdEncoding.EncodeToString(raw)[:length]
}

func alphanumeric(seed byte, length int) string {
	return strings.NewReplacer("+", "a", "/", "7").Replace(random(seed, length))
}

// asJSON is a text as it stands inside a JSON string.
func asJSON(text string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(encoded.String())
}

// Each secret is between « and ». RANDOM stands for 40 letters and digits.
var forms = []string{
	"DB_PASSWORD=«Ab$rest»\nPORT=80", "DB_PASS=«1234»", "SECRET_KEY_BASE=«RANDOM»", "export PGPASSWORD=«a&b!c»; psql",
	"DB_PASSWORD='«a b»' run --api-key «abc123» -v", "run --password «letmein» --token=«abc»", "MAILGUN_KEY=«RANDOM»",
	"x?token=«abc»&page=2", "?sv=2024&sig=«RANDOM%3D»", "Server=db;Pwd=«hunter2»;Port=1",
	"//npm.test/:_authToken=«RANDOM»",
	`{"password":"«x»","user":"ada","cvv":«123»}`, `{"name":"API_KEY","value":"«abc»"}`, `{"token":["«abc»"]}`,
	"db:\n  password: «supersecret»\n  user: ada", "12\tclient_secret: «s3cr3t!»", "My password is «hunter2»",
	`const apiKey: string = "«abc»"`, "token := `«RANDOM»`", `os.Setenv("API_KEY", "«abc123»")`,
	"<password>«hunter2»</password>",
	"machine x login ada password «hunter2»", "aws configure set aws_secret_access_key «RANDOM»",
	"ALTER USER a PASSWORD '«x»'", "CREATE USER a IDENTIFIED BY '«x»'",
	"postgres://app:«p@ss$1»@db/shop", "https://«RANDOM»@git.test/a.git", "app:«hunter2»@tcp(db)/shop",
	"https://hooks.slack.com/services/«T0/B0/RANDOM»", "https://api.telegram.org/bot12345678:«AARANDOM»",
	`curl -H "Authorization: Bearer «abc.def-ghi»" x`, "Authorization: Basic «YWRhOnB3ZA==»", "Cookie: «a=1; sid=abc»",
	"curl -u ada:«pw» x", "curl -u «RANDOM»: x", "mysql -u root -p«hunter2» shop", "sshpass -p «abc» ssh -p 22 x",
	"docker login -u ada -p «abc»", "use «ghp_RANDOM».", "-«whsec_RANDOM»", "+«signoff_person_RANDOM»",
	"«SG.RANDOM.RANDOM»",
	"«AKIA" + strings.Repeat("A2", 8) + "»", "«eyJRANDOM.eyJRANDOM.RANDOM»",
	"A=1\nDB_PASS=«Ab(c,d<e{f'g»\nB=2", "A=1\nDB_PASS=«;Ab|9»\r\n", "API_KEY_MAIL=«RANDOM»", "GH_TOKEN_CI=«RANDOM»",
	// On the line below.
	"db:\n  password:\n    «hunter2»\n  user: ada", "a: 1\npassword: |\n  «supersecret»\n",
	"api_key: >-\r\n  «RANDOM»\r\n",
	"Password:\n«hunter2»", "{\"password\":\n  \"«a b»\",\n}", "const token =\n  \"«abc123»\";",
	"run --password \\\n  «abc123» -v",
	// After a certificate or a key that was cut short.
	"-----BEGIN CERTIFICATE-----\nDB_PASS=«hunter2»\n«ghp_RANDOM»", "-----BEGIN PRIVATE KEY-----\nA_PASS=«a1»\n«RANDOM»",
	// In a link.
	"?next=%2Fcb%3Faccess_token%3D«abc123»%26page%3D2&a=1", "h=Bearer%20«RANDOM»", "q=use%20«ghp_RANDOM»",
	"%7B%22password%22%3A%22«a%20b»%22%7D", "db=postgres%3A%2F%2Fapp%3A«hunter2»%40db", "u=a%253Ftoken%253D«abc123»",
	"a=token%3D%22«a» rm y", "a=token%3D%22«a»&reboot",
	// What a limit has cut.
	"use «ghp_a1B2»…", "postgres://app:«hunt»…", `PASSWORD="«a b»…`,
	// No command hides behind a mask.
	`TOKEN=«a»;rm y`, `TOKEN=«a»&&rm y`, `TOKEN=«a»$(rm y)`, "TOKEN=\"«a»`rm y`\"",
	"\nTOKEN=«a»;reboot", "\nTOKEN=«a»;./x2", "\nTOKEN=«a»<(x2)", "\nTOKEN=«a»;rm${IFS}x2",
	"\nTOKEN=«a»;{rm,x2}",
	`TOKEN="«a;b|c&&d»" make`, `echo "TOKEN="«a»>f; rm y; echo "b"`,
}

func TestMasksTheWholeSecretAndNothingAroundIt(t *testing.T) {
	for _, form := range forms {
		form = strings.ReplaceAll(form, "RANDOM", alphanumeric(1, 40))
		var text, want string
		for part := range strings.SplitSeq(form, "«") {
			hidden, rest, isSecret := strings.Cut(part, "»")
			text += hidden + rest
			if isSecret {
				hidden = secret.Masked
			}
			want += hidden + rest
		}
		assert.Equal(t, want, secret.Mask(text))
		assert.Equal(t, want, secret.Mask(want), "masked again")
		if !strings.Contains(form, "\t") {
			assert.Equal(t, asJSON(want), secret.Mask(asJSON(text)), "in JSON")
		}
	}
}

func TestLeavesCodeIdsPathsHashesAndProseAlone(t *testing.T) {
	const hash = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
	const id = "3f2a9c1b-7d4e-4b6a-9c1d-5e8f7a6b4c3d"
	for _, text := range []string{
		hash + "\n" + hash + "\n", "commit " + hash[:40], "h1:" + random(2, 43) + "=", "toolu_" + alphanumeric(3, 24),
		"token " + id + " was revoked", "cache_key=" + hash, "page_token=" + hash, "max_tokens: 4096",
		`TOKEN="$(rm -r x)"`, "TOKEN=`pwd`", "PASSWORD=$DB_PASSWORD", "password: ${{ secrets.DB }}",
		"PWD=/home/ada", "SECRET_ID=" + id, "TOKEN=<token>", "TOKEN= make",
		"token := r.Header.Get(name)", "Token: token,", "connect(password=password, token=self.token)", "password: str",
		`input("Password: ")`, `["password", "email"]`, `"jsonwebtoken": "^9.0.0"`, "--- PASS: TestOAuth2 (0.00s)",
		"invalid token: expired", "pass --token or set it", "--token-file /run/token", "--password-stdin < file",
		"npm_config_registry_for_scope", "sk-learn-tutorial-for-beginners", "hf_hub_download(repo)", "Bearer authentication",
		"mkdir -p https://x.test:8080/a@b", "docker run -u 1000:1000 x", "date -u +%H:%M", "mysql -p shop",
		"git@host:a/b.git", "npm_installDependencies", "hf_transformersplayground",
		`grep "PASSWORD="&&rm y&&echo "b"`, `echo "TOKEN="$T > f; rm y; echo "b"`,
		"password:\n  type: string", "secret:\n  name:\n    a", "echo password:\nreboot", "if token:\n    return a1b2c3",
		"password:\n  \"rm\" -rf y2", "TOKEN=\n./x2", "100% of %s %2", "?q=token%20expired",
		"reset_password  user_id=u1234567", "get_token session=" + hash,
		"-----BEGIN CERTIFICATE-----\n" + random(4, 64) + "\n" + random(5, 64) + "\n-----END CERTIFICATE-----",
	} {
		assert.Equal(t, text, secret.Mask(text))
	}
}

func TestAQuoteThatOnlySeemsToOpenAValueHidesNoCommand(t *testing.T) {
	for _, start := range []string{`echo "TOKEN="a`, `echo 'PASSWORD='a`, `PASSWORD='a\'`, `echo "mysql -p"a`} {
		for _, operator := range []string{";", " ; ", "&&", " || ", "|", " & ", "\n"} {
			line := start + operator + `rm y; echo "b" 'c'`
			assert.Contains(t, secret.Mask(line), "rm y")
			assert.Contains(t, secret.Mask(asJSON(line)), "rm y")
		}
	}
}

func TestAKeyNamesASecretByItsLastWord(t *testing.T) {
	for _, key := range []string{"password", "db.apiKey", "X-Auth-Token", "client_secret", "users[].pin", "APIKey"} {
		assert.Equal(t, secret.Masked, secret.MaskValue(key, "abc"), key)
	}
	for _, key := range []string{"max_tokens", "key", "secret_name", "passengers", "bypass", "nextPageToken", ""} {
		assert.Equal(t, "abc", secret.MaskValue(key, "abc"), key)
	}
}

func TestNoLineOfAPrivateKeyIsLeftHoweverItIsShownOrCut(t *testing.T) {
	for seed := range byte(50) {
		label := []string{"RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"}[seed%3]
		body := []string{random(seed, 64), random(seed+50, 64), random(seed+100, 64), random(seed+150, 10) + "=="}
		lines := append([]string{"-----BEGIN " + label + "-----", "Comment: of Ada", ""}, body...)
		lines = append(lines, "-----END "+label+"-----", "rm -rf build")
		for _, format := range []string{
			"%[2]s\n", "%[2]s\r\n", "+%[2]s\n", "-%[2]s\n", "%6d\t%s\n", "%6d→%s\n", "deploy/id.pem:%d:%s\n",
			"  \"%[2]s\\n\" +\n",
		} {
			for _, part := range [][]string{lines, lines[:4], lines[3:6], lines[4:], lines[5:]} {
				var text string
				for i, line := range part {
					text += fmt.Sprintf(format, i+1, line)
				}
				for _, masked := range []string{secret.Mask(text), secret.Mask(asJSON(text))} {
					for _, line := range body {
						require.NotContains(t, masked, line[2:10], text)
					}
					require.Equal(t, strings.Contains(text, "rm -rf build"), strings.Contains(masked, "rm -rf build"))
				}
			}
		}
	}
	hiding := "echo '-----BEGIN PRIVATE KEY-----'; rm -rf build; echo '-----END PRIVATE KEY-----'"
	assert.Equal(t, hiding, secret.Mask(hiding))
}

func TestMasksEveryValueOfAKubernetesSecret(t *testing.T) {
	const manifest = "data:\n  url: %s\nkind: %s\nmetadata:\n  name: shop\n"
	assert.Equal(t, fmt.Sprintf(manifest, secret.Masked, "Secret"), secret.Mask(fmt.Sprintf(manifest, "YWRh", "Secret")))
	assert.Empty(t, secret.Find(fmt.Sprintf(manifest, "YWRh", "ConfigMap")))
}

func FuzzSpansAreInOrderAndHideNoCommand(f *testing.F) {
	for _, form := range forms {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(form))
	}
	f.Add("kind: Secret\ndata:\n a: b c\n-----BEGIN PRIVATE KEY-----\nab\n-----END PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, span := range secret.Find(text) {
			require.True(t, end <= span.Start && span.Start < span.End && span.End <= len(text), span)
			require.NotContains(t, text[span.Start:span.End], "$(")
			require.NotContains(t, text[span.Start:span.End], "`")
			end = span.End
		}
		token := "ghp_" + alphanumeric(1, 36)
		require.NotContains(t, secret.Mask(text+"\n "+token), token, "what comes before hides no token from the masker")
	})
}

// BenchmarkFind takes 4 MiB of code, and of each start of a secret that never comes to one.
func BenchmarkFind(b *testing.B) {
	for _, piece := range []string{
		"\tif token, err := store.Load(ctx, key); err != nil {\n", "a", "a/", "key=", `key="`, "a://", "a:",
		"a://b:", "sk_.", "mysql ",
		"-u", " -u a", "cookie:a", "key>", "-----BEGIN A-----", "-----BEGIN PRIVATE KEY----- a ", "aB3aB3aB3aB3aB3aB3\n",
		"kind: Secret\ndata:\n", "Bearer ", "cookie: a=b&", "token=a&",
	} {
		text := strings.Repeat(piece, 4<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				secret.Find(text)
			}
		})
	}
}
