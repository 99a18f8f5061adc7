package audio

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/ground/native"
)

// demuxers are the containers that ffmpeg may read. It leaves out playlists and scripts, with which
// a file could make ffmpeg open others.
const demuxers = "mp3,aac,mov,matroska,ogg,flac,wav,w64,aiff,caf,au,nistsphere,amr,asf,avi,flv,mpeg,mpegts,nut,ac3,eac3,wv"

var errWrappedAMR = errors.New("it holds AMR inside another format, which can only be read from a file (save it first)")

// withFFmpeg lends use the first audio track of a file, at its own rate and with all its channels.
// use must read to the end.
func (f *file) withFFmpeg(ctx context.Context, use func(*sound) error) error {
	if format, feed := mended(bufio.NewReaderSize(f.bytes(), smallBuffer)); feed != nil {
		return decodeFed(ctx, format, feed, false, use)
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := decodeWithFFmpeg(ctx, f.File, "", false, use); !errors.Is(err, errWrappedAMR) {
		return err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return runFFmpeg(ctx, f.File, nil, []string{"-codec:a", "copy", "-f", "amr"}, func(amr *os.File, _ string) error {
		return decodeFed(ctx, "amr", func(w io.Writer) error { return mendAMR(w, bufio.NewReader(amr)) }, false, use)
	})
}

func decodeFed(ctx context.Context, format string, feed feeder, live bool, use func(*sound) error) error {
	return withPipe(feed, func(input *os.File) error { return decodeWithFFmpeg(ctx, input, format, live, use) })
}

// decodeWithFFmpeg lets ffmpeg find the format if that is empty.
func decodeWithFFmpeg(ctx context.Context, input *os.File, format string, live bool, use func(*sound) error) error {
	var reading []string
	if format != "" {
		reading = []string{"-f", format}
	}
	flush := "0"
	if live {
		reading, flush = append(reading, "-analyzeduration", "200000"), "1" // in microseconds, instead of 5 s
	}
	// AU is the plainest format that carries rate and channels through a pipe. setts renumbers the
	// packets, whose times repeat in chained streams and would stop the muxer.
	writing := []string{"-codec:a", "pcm_f32be", "-bsf:a", "setts=ts=N", "-flush_packets", flush, "-f", "au"}
	return runFFmpeg(ctx, input, reading, writing, func(output *os.File, codec string) error {
		if strings.HasPrefix(codec, "amr") && format != "amr" {
			return errWrappedAMR
		}
		return withPipedSound(output, codec, live, use)
	})
}

// runFFmpeg lends use the output for the first audio track, and the name of the track's codec. ffmpeg
// is given its input open, and may open nothing itself.
func runFFmpeg(ctx context.Context, input *os.File, reading, writing []string, use func(output *os.File, codec string) error) error {
	program, err := native.Find("ffmpeg")
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, program, slices.Concat(
		[]string{"-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-xerror", "-threads", "1"},
		reading, []string{"-protocol_whitelist", "fd", "-format_whitelist", demuxers, "-i", "fd:", "-map", "0:a:0", "-map_metadata", "-1"},
		writing, []string{"pipe:1"})...)
	command.Stdin = input
	output, noOutput := command.StdoutPipe()
	log, noLog := command.StderrPipe()
	if err := cmp.Or(noOutput, noLog, command.Start()); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	codec, complaint := make(chan string, 1), make(chan string, 1)
	go func() { complaint <- readLog(log, codec) }()
	err = use(output.(*os.File), <-codec)
	failed := err != nil && !errors.Is(err, errUnknownFormat)
	if failed {
		stop()
	}
	_ = output.Close() // Nothing more is wanted of it.
	line, exit := <-complaint, command.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case line != "" && !failed: // ffmpeg reports some cuts and still exits with 0.
		return explain(line)
	case exit != nil && !failed:
		return fmt.Errorf("ffmpeg failed: %w", exit)
	}
	return err
}

var (
	mappingLine = regexp.MustCompile(`^\[info\]   Stream #0:\d+ -> #0:0 \((\w+)`)
	errorLine   = regexp.MustCompile(`^(?:\[[^]]* @ [^]]*\] )*\[(?:error|fatal|panic)\] (.+)`)
)

// readLog sends the codec's name as soon as ffmpeg has chosen it, and returns the first error, which is the cause.
func readLog(log io.Reader, codec chan<- string) (complaint string) {
	defer close(codec)
	named := false
	for lines := bufio.NewReader(log); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return complaint
		}
		if match := mappingLine.FindSubmatch(line); match != nil && !named {
			codec <- string(match[1])
			named = true
		}
		if match := errorLine.FindSubmatch(line); match != nil && complaint == "" {
			complaint = string(match[1])
		}
	}
}

func explain(complaint string) error {
	switch {
	case strings.Contains(complaint, "matches no streams"):
		return errors.New("it has no audio track")
	case strings.Contains(complaint, "no decoder found"):
		return errors.New("neither libsndfile nor ffmpeg knows its encoding (export it again as 16-, 24- or 32-bit WAV)")
	}
	return fmt.Errorf("it is damaged or is not audio; ffmpeg says %q (copy it again, or convert it to WAV)", complaint)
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
