package resident

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// post starts a server with some work, and asks it about one file.
func post(t *testing.T, work Work) (reply io.ReadCloser, stop func()) {
	t.Helper()
	folder, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(folder)) })
	socket := filepath.Join(folder, "socket")
	stop, err = Listen(t.Context(), socket, work)
	require.NoError(t, err)
	t.Cleanup(stop)

	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	body := strings.NewReader(`{"inputs": ["a.wav"]}`)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/", body)
	require.NoError(t, err)
	response, err := (&http.Transport{DialContext: dial}).RoundTrip(request) //nolint:bodyclose // the cleanup does
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.Body, stop
}

func TestWorkEndsWhenItsClientLeavesOrTheServerStops(t *testing.T) {
	for _, leaves := range []bool{true, false} {
		ended := make(chan struct{})
		reply, stop := post(t, func(ctx context.Context, request Request, log io.Writer) (Reply, error) {
			defer close(ended)
			fmt.Fprint(log, request.Inputs[0])
			<-ctx.Done()
			return Reply{}, ctx.Err()
		})
		line, err := bufio.NewReader(reply).ReadString('\n')
		require.NoError(t, err)
		assert.JSONEq(t, `{"log": "a.wav"}`, line)
		if leaves {
			require.NoError(t, reply.Close())
		} else {
			stop()
		}
		<-ended
	}
}
