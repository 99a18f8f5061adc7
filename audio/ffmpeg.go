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
	if format, feed := mended(bufio.NewReaderSize(f.bytes(), smallBuffer), nil); feed != nil {
		return ffmpeg{format: format}.decodeFed(ctx, feed, use)
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := (ffmpeg{}).decode(ctx, f.File, use); !errors.Is(err, errWrappedAMR) {
		return err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return ffmpeg{}.run(ctx, f.File, []string{"-codec:a", "copy", "-f", "amr"}, func(amr track) error {
		feed := func(w io.Writer) error { return mendAMR(w, bufio.NewReader(amr.output), nil) }
		return ffmpeg{format: "amr"}.decodeFed(ctx, feed, use)
	})
}

// ffmpeg says how the program is to read its input.
type ffmpeg struct {
	// format is empty if ffmpeg is to find it.
	format string
	// live is nil for a file.
	live *damage
}

// A track is what ffmpeg makes of the first audio track.
type track struct {
	output *os.File
	// packets is what ffmpeg writes to its descriptor 3.
	packets io.Reader
	trackInfo
}

func (f ffmpeg) decodeFed(ctx context.Context, feed feeder, use func(*sound) error) error {
	return withPipe(feed, func(input *os.File) error { return f.decode(ctx, input, use) })
}

func (f ffmpeg) decode(ctx context.Context, input *os.File, use func(*sound) error) error {
	flush := "0"
	if f.live != nil {
		flush = "1"
	}
	// AU is the plainest format that carries rate and channels through a pipe. setts renumbers the
	// packets, whose times repeat in chained streams and would stop the muxer.
	writing := []string{"-codec:a", "pcm_f32be", "-bsf:a", "setts=ts=N", "-flush_packets", flush, "-f", "au"}
	timed := f.format == "" // The frames of MP3 and AMR carry no times.
	if timed {
		writing = append(writing, "-stats_enc_pre", "pipe:3", "-stats_enc_pre_fmt", packetFormat)
	}
	return f.run(ctx, input, writing, func(t track) error {
		if strings.HasPrefix(t.codec, "amr") && f.format != "amr" {
			return errWrappedAMR
		}
		var times *clock
		if timed {
			times = newClock(t.packets, t.start)
		}
		return withPipedSound(t.output, f.live, func(s *sound) error {
			s.codec, s.clock = t.codec, times
			return use(s)
		})
	})
}

// arguments give ffmpeg its input open, and let it open nothing itself.
func (f ffmpeg) arguments(writing []string) []string {
	reading := []string{"-xerror"}
	if f.live != nil {
		reading = []string{"-err_detect", "crccheck", "-analyzeduration", "200000"} // in microseconds, instead of 5 s
	}
	// In MPEG's streams, ffmpeg takes a jump of over so many seconds for a splice, and closes the gap. Its default is 10.
	reading = append(reading, "-dts_delta_threshold", "3600")
	if f.format != "" {
		reading = append(reading, "-f", f.format)
	}
	return slices.Concat(
		[]string{"-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info", "-threads", "1"},
		reading,
		[]string{"-protocol_whitelist", "fd", "-format_whitelist", demuxers, "-i", "fd:"},
		[]string{"-map", "0:a:0", "-map_metadata", "-1"},
		writing,
		[]string{"pipe:1"},
	)
}

// run lends use the output of one call of ffmpeg.
func (f ffmpeg) run(ctx context.Context, input *os.File, writing []string, use func(track) error) error {
	program, err := native.Find("ffmpeg")
	if err != nil {
		return err
	}
	packets, packetsEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer packets.Close()
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, program, f.arguments(writing)...)
	command.Stdin, command.ExtraFiles = input, []*os.File{packetsEnd}
	output, noOutput := command.StdoutPipe()
	log, noLog := command.StderrPipe()
	if err := cmp.Or(noOutput, noLog, command.Start(), packetsEnd.Close()); err != nil {
		return cmp.Or(ctx.Err(), err)
	}

	info, complaints := make(chan trackInfo, 1), make(chan string, 1)
	go func() { complaints <- readLog(log, info, f.live) }()
	err = use(track{output.(*os.File), packets, <-info})
	failed := err != nil && !errors.Is(err, errUnknownFormat)
	if failed {
		stop()
	}
	_ = output.Close() // Nothing more is wanted of it.
	complaint, exit := <-complaints, command.Wait()
	excused := f.live != nil && err == nil && exit == nil
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failed || excused:
		return err
	case complaint != "": // ffmpeg reports some cuts and still exits with 0.
		return explain(complaint)
	case exit != nil:
		return fmt.Errorf("ffmpeg failed: %w", exit)
	}
	return err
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
