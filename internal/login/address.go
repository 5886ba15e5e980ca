package login

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ParseAddress reads a runtime's address as people type it. It refuses one that would carry
// a token off this machine in clear text, unless allowHTTP.
func ParseAddress(text string, allowHTTP bool) (*url.URL, error) {
	address, err := parseAddress(text)
	if err != nil {
		return nil, err
	}
	if address.Scheme == "http" && !allowHTTP && !Loopback(address.Hostname()) {
		return nil, fmt.Errorf(
			"%s would carry your token in clear text: use https, or pass --allow-http if you trust the network", address)
	}
	return address, nil
}

func parseAddress(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	schemeless := !strings.Contains(text, "://")
	if schemeless {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	// The text is not quoted back: it may be a token given in the wrong place.
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the address is not an http or https URL: write it like https://kindgi.example.com")
	}
	if address.User != nil {
		return nil, errors.New("the address holds a user name or password: leave it out, and give a token instead")
	}
	if schemeless && Loopback(address.Hostname()) {
		address.Scheme = "http"
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	path := strings.TrimRight(address.Path, "/")
	path, _, _ = strings.Cut(path+"/", "/console/")
	return &url.URL{
		Scheme: address.Scheme,
		Host:   strings.TrimSuffix(strings.ToLower(address.Host), defaultPort),
		Path:   strings.TrimSuffix(strings.TrimRight(path, "/"), "/v1"),
	}, nil
}

// Loopback reports whether a host name or IP address is this machine's.
func Loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// sameAddress compares as the official CLI does, which takes the usual names of this machine for one.
func sameAddress(a, b string) bool {
	canonical := func(text string) string {
		address, err := parseAddress(text)
		if err != nil {
			return ""
		}
		if slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname()) {
			address.Host = net.JoinHostPort("localhost", address.Port())
		}
		return address.String()
	}
	return canonical(a) != "" && canonical(a) == canonical(b)
}
