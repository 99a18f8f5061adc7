package serve

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// sameSite refuses what another site's page makes a browser send.
func sameSite(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case isRebound(request):
			replyError(w, http.StatusForbidden, fmt.Errorf("the host %.80q is not this machine (ask for localhost)", request.Host))
		case protection.Check(request) != nil:
			replyError(w, http.StatusForbidden, errors.New("the request comes from another site's page"))
		default:
			next.ServeHTTP(w, request)
		}
	})
}

// isRebound reports whether a request reached loopback under a foreign name. A site that points its own name
// at 127.0.0.1 is otherwise the same origin to a browser.
func isRebound(request *http.Request) bool {
	local, isTCP := request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !isTCP || !local.IP.IsLoopback() {
		return false
	}
	host := strings.ToLower((&url.URL{Host: request.Host}).Hostname())
	machine, _ := os.Hostname() // without one, no name is this machine's
	_, notAddress := netip.ParseAddr(host)
	return notAddress != nil && host != "localhost" && !strings.HasSuffix(host, ".localhost") && !strings.EqualFold(host, machine)
}
