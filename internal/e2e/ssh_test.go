package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/internal/e2e/ptytest"
)

// sshd starts a server of the test's own on loopback, with throwaway keys, and gives the arguments that log in to it.
func (d *desk) sshd() []string {
	sshd, keygen := need(d.t, "/usr/sbin/sshd"), need(d.t, "ssh-keygen")
	if _, err := os.Stat("/run/sshd"); err != nil && os.Geteuid() == 0 && os.Getenv("CI") == "" {
		d.t.Skip("sshd as root needs /run/sshd")
	}
	file := func(name string) string { return filepath.Join(d.home, name) }
	for _, key := range []string{"host", "user"} {
		require.NoError(d.t, d.command(keygen, "-q", "-t", "ed25519", "-N", "", "-f", file(key)).Run())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(d.t, err)
	address, port := listener.Addr().String(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	require.NoError(d.t, listener.Close())
	d.write(
		"sshd_config",
		fmt.Sprintf(
			"ListenAddress %s\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\nStrictModes no\n"+
				"PasswordAuthentication no\nKbdInteractiveAuthentication no\n",
			address,
			file("host"),
			file("user.pub"),
		),
	)
	hostKey, err := os.ReadFile(file("host.pub"))
	require.NoError(d.t, err)
	d.write("known_hosts", "[127.0.0.1]:"+port+" "+string(hostKey))

	server := d.command(sshd, "-D", "-f", file("sshd_config"))
	require.NoError(d.t, server.Start())
	d.t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	d.eventually("sshd listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return []string{
		"-t",
		"-F",
		"/dev/null",
		"-i",
		file("user"),
		"-o",
		"UserKnownHostsFile=" + file("known_hosts"),
		"-o",
		"BatchMode=yes",
		"-p",
		port,
		"127.0.0.1",
	}
}

func TestAConnectionCutInMidBatchThroughARealSSHServer(t *testing.T) {
	d := newDesk(t)
	ssh := need(t, "ssh")
	refunds := d.refunds(4)
	arrived, release := d.hold(decisionOn(refunds[1]))
	login := append(d.sshd(), "env "+strings.Join(d.env, " ")+" "+binary)

	first := ptytest.Start(t, d.command(ssh, login...), d.Options).
		Sees("Ada Okafor", "4 waiting").
		Press("Xa", "over ssh").
		Enter()
	arrived()
	first.Signal(os.Kill)

	second := ptytest.Start(t, d.command(ssh, login...), d.Options).
		Sees("An interrupted batch of 4: 1 approved, 1 not known, 2 unsent.")
	release()
	assert.Equal(t, ids(refunds[:2]...), d.sent())
	second.Press("t").Sees("Approve these 2?", "over ssh").Enter().Sees("2 approved.").Press("q")
	assert.Equal(t, 3, second.ExitCode())
}
