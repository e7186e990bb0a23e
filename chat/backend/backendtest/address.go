package backendtest

import (
	"net"
	"testing"
)

// ClosedAddress is a loopback address that refuses connections until the test ends. It is the calling end of an
// open connection, so unlike a port that was merely free, it cannot be given to another test's server.
func ClosedAddress(t testing.TB) string {
	t.Helper()
	l := listen(t)
	conn, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = conn.Close()
		_ = l.Close()
	})
	return conn.LocalAddr().String()
}

// freeAddress is a loopback address for a server that is about to start.
func freeAddress(t testing.TB) string {
	t.Helper()
	l := listen(t)
	defer func() { _ = l.Close() }()
	return l.Addr().String()
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
}
