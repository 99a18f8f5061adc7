// Package corpus lists the clips of a study, from a manifest, a folder pattern or an iHEARu-EAT
// release, and checks them for the faults that would spoil an evaluation.
//
// # Tables
//
// UTF-16 needs a byte-order mark. The separator may be a comma, semicolon, tab, bar or spaces, and 1,234 is refused
// unless other cells show that the comma is decimal. A workbook may have 1 GiB unpacked. Its cells are read as
// shown, but with the whole of a stored number or time; a formula needs its stored result, and a time its seconds.
// JSON holds a list of objects, or an entry for each file or column. A file's name may have backslashes. A lone
// column "onset" or "stop" is not a time.
//
// These are refused as ambiguous:
//   - names that differ only in case, spacing, underscores, quotes, closing punctuation or zeros, as 3, 03 and 3.0
//     do
//   - a label such as NA, nan, null or #N/A that is not mapped
//   - two columns that could each be the label, the speaker, the start or the end, and differ
//   - onset with duration, if each file has one row
//   - several rows for one file whose times are in samples, lack an end, or stand under unknown names
//
// An id that two groups use takes its row from the table that lists most of its group, or from the row with the
// group's diagnosis.
//
// # Layouts
//
// In Kaldi's, relative paths may start up to two folders above wav.scp, a fifth field in segments is a channel from
// 0, and the commands that may stand for a file are flac, sph2pipe, sox, ffmpeg and cat. In iHEARu-EAT's, the
// partition comes from each file's name. The labels come from the tables of up to 1 MiB that have "label" in their
// path, or hold both speakers and labels.
//
// # Checks
//
// A clip gets a warning if it is under 250 ms, peaks below -60 dB, or has over 0.1 % of its samples at full scale.
// Segments are the same audio if they overlap by more than 20 ms, though they may then have different labels. Of a
// set of copies, a test or development row is kept first, then the longest, then the widest in bandwidth.
package corpus
