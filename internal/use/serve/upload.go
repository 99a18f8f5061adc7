package serve

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/ground/spill"
)

// longestClip bounds the audio that a request holds in memory.
const longestClip = 30 * time.Second

var errNoRoom = refuse(http.StatusServiceUnavailable, "other uploads take all the room (try again)")

// upload is a request's body, in a temporary file.
type upload struct {
	file *os.File
	// room counts the bytes of all uploads, of which size are this one's.
	room *semaphore.Weighted
	size int64
	// clip holds the samples, unless isLong.
	clip   []float32
	isLong bool
}

func (u *upload) Write(data []byte) (int, error) {
	if !u.room.TryAcquire(int64(len(data))) {
		return 0, errNoRoom
	}
	u.size += int64(len(data))
	written, err := u.file.Write(data)
	if err != nil {
		return written, refusal{http.StatusInternalServerError, spill.NoRoom(err)}
	}
	return written, nil
}

func (u *upload) close() {
	_ = u.file.Close() // nothing in it is needed any more
	u.room.Release(u.size)
}

// receive stores the body, and decodes it if it is short. The caller must close the upload.
func (s *server) receive(w http.ResponseWriter, request *http.Request) (*upload, error) {
	if request.ContentLength > s.limits.Bytes {
		return nil, s.tooLarge()
	}
	if strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		return nil, refuse(http.StatusBadRequest,
			"send the audio file itself as the body, as curl --data-binary does, and not a form")
	}
	file, err := spill.Create()
	if err != nil {
		return nil, err
	}
	u := &upload{file: file, room: s.room}
	err = s.store(u, http.MaxBytesReader(w, request.Body, s.limits.Bytes))
	if err == nil {
		err = s.decodeClip(request.Context(), u)
	}
	if err != nil {
		u.close()
		return nil, err
	}
	return u, nil
}

func (s *server) store(u *upload, body io.Reader) error {
	_, err := io.Copy(u, body)
	_, overflowed := errors.AsType[*http.MaxBytesError](err)
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil || refused:
		return err
	case overflowed:
		return s.tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "the file took more than %s to arrive "+
			"(compress it, or give the server a longer --max-upload)", inWords(s.limits.Upload))
	}
	return refusal{http.StatusBadRequest, err}
}

func (s *server) tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "the file is larger than %s "+
		"(compress it, or give the server a larger --max-bytes)", humanize.IBytes(uint64(s.limits.Bytes)))
}

func (s *server) decodeClip(ctx context.Context, u *upload) error {
	limit := min(longestClip, s.limits.Audio)
	err := audio.Decode(ctx, u.file, encoder.SampleRate, limit.Seconds(), func(block []float32) error {
		u.clip = append(u.clip, block...)
		return nil
	})
	if errors.Is(err, audio.ErrTooLong) && limit < s.limits.Audio {
		u.clip, u.isLong = nil, true
		return nil
	}
	return s.undecodable(err)
}

// inTurn lends use an upload's samples, for work that fills the cores. One request has the turn at a time, so only
// one long recording is ever decoded. Its samples are in a temporary file too.
func (s *server) inTurn(ctx context.Context, u *upload, use func(samples []float32) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !u.isLong {
		return use(u.clip)
	}
	samples, free, err := spill.Collect(func(emit func([]float32) error) error {
		return s.undecodable(audio.Decode(ctx, u.file, encoder.SampleRate, s.limits.Audio.Seconds(), emit))
	})
	if err != nil {
		return err
	}
	defer free()
	return use(samples)
}

// undecodable turns a decoder's error, if there is one, into a refusal.
func (s *server) undecodable(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, audio.ErrTooLong):
		return refuse(http.StatusRequestEntityTooLarge, "the audio is longer than %s "+
			"(split it, or give the server a longer --max-audio)", inWords(s.limits.Audio))
	}
	return refuse(http.StatusBadRequest, "the file has no usable audio: %w", err)
}
