package audio

import (
	"bytes"
	"context"
	"errors"
	"io"
)

// opusRate is the rate at which Ogg counts an Opus stream's position.
const opusRate = 48_000

// opusStream is one stream of a chain, as far as it has been passed on.
type opusStream struct {
	// headers holds the pages before the audio, with which a decoder can start again.
	headers  []byte
	position int64
	ended    bool
}

// playOpus hands libsndfile the streams of a chain one by one, as it stops after the first.
func (l live) playOpus(ctx context.Context) error {
	for string(peek(l.Reader, 4)) == "OggS" {
		if err := l.playOpusStream(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// playOpusStream starts the decoder again after each damaged page, with silence for what is lost.
func (l live) playOpusStream(ctx context.Context) error {
	var stream opusStream
	for {
		err := l.playDirect(ctx, func(w io.Writer) error { return l.copyOggPages(w, &stream) })
		if err != nil || stream.ended {
			return err
		}
		l.damage.mark()
		page, err := l.nextWholePackets()
		if err != nil {
			return err
		}
		if !bytes.Equal(oggSerial(page), oggSerial(stream.headers)) { // The chain's next stream starts here.
			return nil
		}
		// A page says where it ends, and not where it starts, so this one is lost too.
		_, _ = l.Discard(len(page))
		lost := (oggPosition(page) - stream.position) * int64(l.rate) / opusRate
		stream.position = oggPosition(page)
		if err := emitSilence(min(lost, maxSeconds*int64(l.rate)), 1, l.emit); err != nil || endsOggStream(page) {
			return err
		}
	}
}

// copyOggPages copies the headers so far, then pages up to the stream's last or a damaged one.
func (l live) copyOggPages(w io.Writer, stream *opusStream) error {
	if _, err := w.Write(stream.headers); err != nil {
		return err
	}
	for !stream.ended {
		page := make([]byte, l.ahead().oggPageSize(0))
		_, err := io.ReadFull(io.TeeReader(l.Reader, w), page) // passed on as it comes, as a page may last a second
		switch {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return errNoLastPage
		case err != nil:
			return err
		case !isOggPage(page) && (stream.position == 0 || stream.headers == nil):
			return errOggStart
		case !isOggPage(page):
			return nil
		case oggPosition(page) > 0:
			stream.position = oggPosition(page)
		case stream.position == 0:
			stream.headers = append(stream.headers, page...)
		}
		stream.ended = endsOggStream(page)
	}
	return nil
}

// nextWholePackets passes over pages until one lies ahead at whose end a packet ends.
func (l live) nextWholePackets() ([]byte, error) {
	const packetGoesOn = 255
	for {
		page, err := l.nextOggPage()
		if errors.Is(err, io.EOF) {
			return nil, errNoLastPage
		}
		if err != nil || page[oggHeaderSize-1+int(page[oggHeaderSize-1])] != packetGoesOn {
			return page, err
		}
		_, _ = l.Discard(len(page)) // It has been peeked at.
	}
}

// nextOggPage passes over damage until an intact page lies ahead.
func (l live) nextOggPage() ([]byte, error) {
	for {
		if string(peek(l.Reader, 4)) == "OggS" {
			if page := l.ahead().oggPage(0); page != nil {
				return page, nil
			}
		}
		if _, err := l.Discard(1); err != nil {
			return nil, err
		}
		l.damage.mark()
	}
}

// copyIntactOggPages is for ffmpeg, which may take a damaged page for the end.
func (l live) copyIntactOggPages(w io.Writer) error {
	for {
		page, err := l.nextOggPage()
		if err != nil {
			return unlessEOF(err)
		}
		if _, err := io.CopyN(w, l.Reader, int64(len(page))); err != nil {
			return err
		}
	}
}
