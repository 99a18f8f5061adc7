package audio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"soundbite/internal/native"
)

// demuxers are the containers that ffmpeg may read. It leaves out playlists and scripts, with which
// a file could make ffmpeg open others.
const demuxers = "mp3,aac,mov,matroska,ogg,flac,wav,w64,aiff,caf,au,nistsphere,amr,asf,avi,flv,mpeg,mpegts,ac3,eac3,wv"

// withFFmpeg lends use the first audio track of a file, at its own rate and with all its channels.
// use must read to the end.
func (f *file) withFFmpeg(ctx context.Context, use func(*sound) error) error {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	program, err := native.Find("ffmpeg")
	if err != nil {
		return err
	}
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	var log firstBytes
	// ffmpeg gets the open file, and may open nothing itself. AU is the plainest format that
	// carries rate and channels through a pipe. setts renumbers the packets, whose times repeat in
	// chained streams and would stop the muxer.
	command := exec.CommandContext(ctx, program, "-nostdin", "-loglevel", "error", "-xerror", "-threads", "1",
		"-protocol_whitelist", "fd", "-format_whitelist", demuxers, "-i", "fd:",
		"-map", "0:a:0", "-map_metadata", "-1", "-codec:a", "pcm_f32be", "-bsf:a", "setts=ts=N", "-flush_packets", "0", "-f", "au", "pipe:1")
	command.Stdin, command.Stdout, command.Stderr = f.File, input, &log
	if err := errors.Join(command.Start(), input.Close()); err != nil {
		return errors.Join(err, output.Close())
	}
	s, err := openSound(output)
	_ = output.Close() // The sound has its own descriptor.
	if err == nil {
		err = use(s)
		s.close()
	}
	exit := command.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !errors.Is(err, errUnknownFormat):
		return err
	case len(log) > 0: // ffmpeg reports some cuts and still exits with 0.
		return log.explain()
	case exit != nil:
		return fmt.Errorf("ffmpeg failed: %w", exit)
	}
	return err
}

// firstBytes keeps the start of ffmpeg's log, where the cause is.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	const limit = 1000
	*b = append(*b, data[:min(len(data), limit-len(*b))]...)
	return len(data), nil
}

var logPrefix = regexp.MustCompile(`^(\[[^]]*\] *)+`)

func (b *firstBytes) explain() error {
	line, _, _ := strings.Cut(string(*b), "\n")
	if strings.Contains(line, "matches no streams") {
		return errors.New("it has no audio track")
	}
	if strings.Contains(line, "no decoder found") {
		return errors.New("neither libsndfile nor ffmpeg knows its encoding (export it again as 16-, 24- or 32-bit WAV)")
	}
	return fmt.Errorf("it is damaged or is not audio; ffmpeg says %q (copy it again, or convert it to WAV)", logPrefix.ReplaceAllString(line, ""))
}

func ffmpegVersion() (string, error) {
	program, err := native.Find("ffmpeg")
	if err != nil {
		return "", err
	}
	banner, err := exec.CommandContext(context.Background(), program, "-version").Output()
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", program, err)
	}
	version, _, _ := strings.Cut(string(banner), " Copyright")
	return strings.Replace(version, " version ", "-", 1), nil
}
