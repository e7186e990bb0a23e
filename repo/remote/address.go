package remote

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"
)

// address is where a remote is, in any form that git takes. It prints without its password.
type address string

// parseAddress checks what a person typed. A relative path is made absolute, since it is remembered.
func parseAddress(text string) (address, error) {
	a := address(strings.TrimSpace(text))
	switch {
	case strings.HasPrefix(string(a), "-"):
		return "", fmt.Errorf("%q is not the address of a remote: for a folder of that name, start it with ./", a)
	case strings.ContainsFunc(string(a), unicode.IsControl):
		return "", errors.New("the address of a remote cannot hold a line break or another control character")
	case a.isPath() && a != "" && a[0] != '~':
		path, err := filepath.Abs(string(a))
		return address(path), err
	}
	// Git would take a part of such a password for the host, and look it up.
	if secret := a.secret(); a.isHTTP() && strings.ContainsAny(secret, "@/?# ") {
		return "", fmt.Errorf("cannot tell where the password ends in %s: write @ / ? # and spaces in it as %%40 %%2F %%3F %%23 and %%20", a)
	}
	return a, nil
}

// isPath applies git's rule: a colon before any slash makes it host:path, or a URL.
func (a address) isPath() bool {
	first, _, _ := strings.Cut(string(a), "/")
	return !strings.Contains(first, ":")
}

func (a address) isHTTP() bool {
	scheme, _, _ := strings.Cut(strings.ToLower(string(a)), "://")
	return strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https")
}

// secret returns the part that is never shown. Over HTTP that includes the user, who is often a token.
func (a address) secret() string {
	rest := string(a)
	if _, after, ok := strings.Cut(rest, "://"); ok {
		rest = after
	}
	at := strings.LastIndexByte(rest, '@')
	if at < 0 || a.isPath() {
		return ""
	}
	user, password, hasPassword := strings.Cut(rest[:at], ":")
	port, _, inPath := strings.Cut(password, "/")
	switch {
	case strings.ContainsAny(user, "/"), inPath && strings.Trim(port, "0123456789") == "" && strings.HasSuffix(password, "/"):
		// The last @ is in the path, so the first is the only one that can end a password.
		return address(strings.TrimSuffix(string(a), rest[at:])).secret()
	case a.isHTTP():
		return rest[:at]
	case hasPassword:
		return password
	}
	return ""
}

func (a address) String() string {
	if secret := a.secret(); secret != "" {
		return strings.Replace(string(a), secret+"@", "***@", 1)
	}
	return string(a)
}

// hide takes the address's password out of what git said.
func (a address) hide(text string) string {
	secret := a.secret()
	if secret == "" {
		return text
	}
	forms := []string{secret}
	if _, password, _ := strings.Cut(secret, ":"); password != "" {
		forms = append(forms, password)
	}
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, "***")
		if decoded, err := url.PathUnescape(form); err == nil {
			text = strings.ReplaceAll(text, decoded, "***")
		}
	}
	return text
}
