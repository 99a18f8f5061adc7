package hub

import (
	"context"
	"net/http"
	"regexp"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// longestWait is the window of the hub's rate limit.
const longestWait = 5 * time.Minute

// quotaReset finds the seconds until a spent quota returns, in the hub's RateLimit header.
var quotaReset = regexp.MustCompile(`\br=0\s*;\s*t=(\d+)`)

// retrying repeats a request while the server says that it is busy. It leaves redirects to its caller.
func retrying() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = patience
	return &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: 5, RetryWaitMin: time.Second, RetryWaitMax: 8 * time.Second,
		CheckRetry: isBusy, Backoff: backoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}}
}

func isBusy(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		return false, err // a node with no network should learn that at once
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, nil)
}

func backoff(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(least, most, attempt, response)
	if reset := quotaReset.FindStringSubmatch(response.Header.Get("RateLimit")); reset != nil {
		wait, _ = time.ParseDuration(reset[1] + ".5s") // the hub rounds down
	}
	return min(wait, longestWait)
}
