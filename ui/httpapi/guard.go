package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const keyHint = "set CHATHUB_SERVE_KEY, or key under [serve] in the configuration"

// CheckAddress refuses to let other machines in without a key. It goes by the spelling, and looks nothing up.
func CheckAddress(address, key string) error {
	if key == "" && !isLoopback(address) {
		return fmt.Errorf("cannot listen on %s without a key, since it is not a loopback address: %s", address, keyHint)
	}
	return nil
}

// isLoopback takes a host with or without a port.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback() || strings.EqualFold(name, "localhost")
}

// Listen opens the address, if CheckAddress allows it.
func Listen(address, key string) (net.Listener, error) {
	if err := CheckAddress(address, key); err != nil {
		return nil, err
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: pick another address with --listen", err)
	}
	return l, nil
}

// admitPage keeps web pages out. One on another site gives itself away by its Origin, or, where a browser sends none,
// by Sec-Fetch-Site. One whose own name has been pointed at this machine does by its Host, and cannot know a key.
func (s *Server) admitPage(c *call) error {
	if s.config.Serve.Key == "" && !isLoopback(c.r.Host) {
		return refuse(http.StatusForbidden, "host_not_allowed",
			"chathub answers to the name %q only if it has a key: %s", brief(c.r.Host), keyHint)
	}
	origin, site := c.r.Header.Get("Origin"), c.r.Header.Get("Sec-Fetch-Site")
	if origin == "" && site != "cross-site" && site != "same-site" {
		return nil
	}
	if origin == "" || !slices.ContainsFunc(s.config.Serve.Origins, func(allowed string) bool {
		return strings.EqualFold(strings.TrimSuffix(strings.TrimSpace(allowed), "/"), origin)
	}) {
		return refuse(http.StatusForbidden, "origin_not_allowed",
			"web pages may call chathub only from the origins under [serve] in its configuration, and %q is not one", brief(origin))
	}
	header := c.w.Header()
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", chatHeader+", Retry-After")
	header.Set("Vary", "Origin")
	return nil
}

// preflight answers a browser's question, which comes without the key. Only admitPage can make the answer a yes.
func (c *call) preflight() error {
	header := c.w.Header()
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers", c.r.Header.Get("Access-Control-Request-Headers"))
	c.begin(http.StatusNoContent, "text/plain")
	return nil
}

// admitKey compares digests, so that the time taken does not even tell the key's length.
func (s *Server) admitKey(c *call) error {
	if s.config.Serve.Key == "" {
		return nil
	}
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.config.Serve.Key))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	c.w.Header().Set("WWW-Authenticate", "Bearer")
	return refuse(http.StatusUnauthorized, "invalid_api_key", "the API key is missing or wrong: give the one that chathub serves with")
}
