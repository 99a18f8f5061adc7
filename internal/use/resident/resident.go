// Package resident runs a loaded model or extractor on files, for the Python package that started the program.
//
// A request is a POST of a [Request] in JSON. The reply is lines of JSON: {"log": TEXT} as the work goes on,
// then {"error": TEXT} or {"answer": ...}. The values of a feature table follow its answer, as raw float32.
package resident

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync"

	"soundbite/internal/model/recipe"
)

// Request names audio files or manifests, and says what to ask a model about them.
type Request struct {
	Inputs   []string
	Question recipe.Question
}

// Reply is an answer, and any rows of numbers that would be slow to read as JSON.
type Reply struct {
	Answer any
	Rows   [][]float32
}

// Work answers a request, and writes its progress to log.
type Work func(ctx context.Context, request Request, log io.Writer) (Reply, error)

// Listen answers on a Unix socket until stop is called, which ends the work in hand and waits for that.
// A request makes the program read files, so the socket belongs in a folder that only its user can open.
func Listen(ctx context.Context, socket string, work Work) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	serving, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler:     handler{work: work, turn: make(chan struct{}, 1)},
		BaseContext: func(net.Listener) context.Context { return serving },
	}
	go func() { _ = server.Serve(listener) }() // a client is told when it cannot connect
	return func() {
		cancel()
		_ = server.Shutdown(context.WithoutCancel(ctx)) // there is nothing left to save
	}, nil
}

type handler struct {
	work Work
	// turn lets one request work at a time, as each fills the cores.
	turn chan struct{}
}

// ServeHTTP ignores failed writes: the client has then left, which ends the work.
func (h handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	lines := &lineWriter{to: w}
	reply, err := h.answer(request, lines)
	if err == nil {
		err = lines.send("answer", reply.Answer)
	}
	if err != nil {
		_ = lines.send("error", err.Error())
		return
	}
	for _, row := range reply.Rows {
		_ = binary.Write(w, binary.NativeEndian, row)
	}
}

func (h handler) answer(posted *http.Request, log io.Writer) (Reply, error) {
	// Only once the body is read to its end does net/http notice that the client leaves.
	body, err := io.ReadAll(posted.Body)
	if err != nil {
		return Reply{}, err
	}
	var request Request
	if err := json.Unmarshal(body, &request); err != nil {
		return Reply{}, err
	}
	ctx := posted.Context()
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
		return h.work(ctx, request, log)
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
}

// lineWriter sends each line of a reply at once. It is safe for concurrent use.
type lineWriter struct {
	lock sync.Mutex
	to   http.ResponseWriter
}

func (l *lineWriter) Write(text []byte) (int, error) { return len(text), l.send("log", string(text)) }

func (l *lineWriter) send(key string, value any) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if err := json.NewEncoder(l.to).Encode(map[string]any{key: value}); err != nil {
		return err
	}
	return http.NewResponseController(l.to).Flush()
}
