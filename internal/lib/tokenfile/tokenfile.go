// Package tokenfile keeps the admin token that a server's first start makes, where the same user's
// command line finds it.
//
// Under the user's configuration folder, duly/tokens/STORE holds a store's token, and duly/servers/ADDRESS
// names the store that was last served at an address. So a token follows its store to another port,
// and is never offered to an address that no server of this user has listened on.
package tokenfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// Save keeps the admin token of a store, and returns the file's path.
func Save(storeID, token string) (path string, err error) {
	path, err = tokenPath(storeID)
	if err != nil {
		return "", err
	}
	if err := write(path, token); err != nil {
		return "", fmt.Errorf("saving the admin token: %w", err)
	}
	return path, nil
}

// Announce records that listenAddress, a host and a port, now serves the store.
func Announce(listenAddress, storeID string) error {
	host, port, err := net.SplitHostPort(listenAddress)
	if err != nil {
		return err
	}
	path, err := serverPath(host, port)
	if err != nil {
		return err
	}
	return write(path, storeID)
}

// Forget removes a store's token and every announcement of it.
func Forget(storeID string) error {
	token, err := tokenPath(storeID)
	if err != nil {
		return err
	}
	servers, err := locate("servers")
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(servers)
	errs := []error{unlessMissing(err), unlessMissing(os.Remove(token))}
	for _, entry := range entries {
		if path := filepath.Join(servers, entry.Name()); read(path) == storeID {
			errs = append(errs, unlessMissing(os.Remove(path)))
		}
	}
	return errors.Join(errs...)
}

// Find returns the saved token of the store that was announced at the URL's host and port.
func Find(serverURL string) (token string, ok bool) {
	u, err := url.Parse(serverURL)
	if err != nil || u.Hostname() == "" {
		return "", false
	}
	defaultPort := "80"
	if u.Scheme == "https" {
		defaultPort = "443"
	}
	server, err := serverPath(u.Hostname(), cmp.Or(u.Port(), defaultPort))
	if err != nil {
		return "", false
	}
	path, err := tokenPath(read(server))
	if err != nil {
		return "", false
	}
	token = read(path)
	return token, token != ""
}

func tokenPath(storeID string) (string, error) {
	if !uuidPattern.MatchString(storeID) {
		return "", fmt.Errorf("the store's id %q is not a UUID", storeID)
	}
	return locate("tokens", storeID)
}

func serverPath(host, port string) (string, error) {
	ip, _ := netip.ParseAddr(host)
	if host == "" || ip.IsLoopback() || ip.IsUnspecified() {
		host = "localhost"
	}
	return locate("servers", url.QueryEscape(strings.ToLower(host)+"_"+port))
}

func locate(names ...string) (string, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding the user's configuration folder: %w", err)
	}
	return filepath.Join(config, "duly", filepath.Join(names...)), nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
