package weights

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"

	"soundbite/internal/plumbing/cursor"
	"soundbite/torch"
)

// storageTypes gives the bytes of an element and, for the types that networks use, its own type.
var storageTypes = map[global]struct {
	size  int
	dtype torch.DType
}{
	"torch.HalfStorage": {2, torch.Float16}, "torch.BFloat16Storage": {2, torch.BFloat16},
	"torch.FloatStorage": {4, torch.Float32}, "torch.DoubleStorage": {8, torch.Float64},
	"torch.LongStorage": {size: 8}, "torch.IntStorage": {size: 4}, "torch.ShortStorage": {size: 2},
	"torch.CharStorage": {size: 1}, "torch.ByteStorage": {size: 1}, "torch.BoolStorage": {size: 1},
}

// view is a pickled tensor: a layout over a storage, whose bytes lie elsewhere in the file.
type view struct {
	class          global
	storage        string
	offset         int
	shape, strides []int
}

// parsePyTorch reads what torch.save writes for a state dictionary: a zip file or, before PyTorch
// 1.6, a series of pickles.
func parsePyTorch(data []byte) (map[string]Tensor, error) {
	read := readSeries
	if bytes.HasPrefix(data, []byte("PK")) {
		read = readArchive
	}
	views, storages, err := read(data)
	if err != nil {
		return nil, err
	}
	tensors := make(map[string]Tensor, len(views))
	for name, v := range views {
		if tensors[name], err = v.over(storages[v.storage]); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
	}
	return tensors, nil
}

func (v view) over(storage []byte) (Tensor, error) {
	element := storageTypes[v.class]
	if v.offset < 0 || v.offset > len(storage)/element.size {
		return Tensor{}, errTruncated
	}
	if element.dtype == 0 {
		return Tensor{shape: v.shape}, nil
	}
	return newTensor(storage[v.offset*element.size:], element.dtype, v.shape, v.strides)
}

func readArchive(data []byte) (map[string]view, map[string][]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, errTruncated
	}
	members := map[string][]byte{}
	for _, member := range archive.File {
		if member.Method != zip.Store {
			return nil, nil, errors.New("the archive is compressed, which torch.save never does")
		}
		offset, err := member.DataOffset()
		file := cursor.New(data)
		file.Take(int(offset), 1)
		_, name, _ := strings.Cut(member.Name, "/")
		members[strings.TrimPrefix(name, "data/")] = file.Take(int(member.UncompressedSize64), 1)
		if err != nil || file.Err() != nil {
			return nil, nil, errTruncated
		}
	}
	if string(members["byteorder"]) == "big" {
		return nil, nil, errors.New("the values are big-endian")
	}
	views, err := readViews(cursor.New(members["data.pkl"]))
	return views, members, err
}

// readSeries reads three pickles of preamble, the dictionary, a list of storages, and then each
// storage's length and values.
func readSeries(data []byte) (map[string]view, map[string][]byte, error) {
	file := cursor.New(data)
	for range 3 {
		if _, err := unpickle(file); err != nil {
			return nil, nil, err
		}
	}
	views, err := readViews(file)
	if err != nil {
		return nil, nil, err
	}
	keys, err := unpickle(file)
	if err != nil {
		return nil, nil, err
	}
	sizes := map[string]int{}
	for _, v := range views {
		sizes[v.storage] = storageTypes[v.class].size
	}
	storages := map[string][]byte{}
	for _, item := range itemsOf(keys) {
		key, _ := item.(string)
		if sizes[key] == 0 {
			return nil, nil, errTruncated
		}
		storages[key] = file.Take(file.Int64(), sizes[key])
	}
	return views, storages, file.Err()
}

func readViews(file *cursor.Cursor) (map[string]view, error) {
	root, err := unpickle(file)
	if err != nil {
		return nil, err
	}
	dictionary, ok := root.(*object)
	if !ok || len(dictionary.items) == 0 {
		return nil, errors.New("not a plain dictionary of tensors")
	}
	views := make(map[string]view, len(dictionary.items))
	for name, value := range dictionary.items {
		if views[name], ok = viewOf(value); !ok {
			return nil, fmt.Errorf("not a plain dictionary of tensors: %q is something else", name)
		}
	}
	return views, nil
}

// viewOf reads a call of _rebuild_tensor_v2(("storage", class, key, ...), offset, shape, strides, ...).
func viewOf(value any) (v view, ok bool) {
	call, _ := value.(*object)
	if call != nil && call.maker == "torch._utils._rebuild_parameter" && len(call.arguments) > 0 {
		call, _ = call.arguments[0].(*object)
	}
	if call == nil || call.maker != "torch._utils._rebuild_tensor_v2" || len(call.arguments) < 4 {
		return v, false
	}
	reference, _ := call.arguments[0].(persistent)
	if len(reference.id) < 3 {
		return v, false
	}
	v.class, _ = reference.id[1].(global)
	v.storage, _ = reference.id[2].(string)
	v.offset, ok = call.arguments[1].(int)
	v.shape, v.strides = dimensions(call.arguments[2]), dimensions(call.arguments[3])
	return v, ok && storageTypes[v.class].size > 0 && v.shape != nil && v.strides != nil
}

// dimensions returns a tuple of at most maxRank integers, or nil.
func dimensions(value any) []int {
	sizes := []int{}
	for i, item := range itemsOf(value) {
		size, ok := item.(int)
		if !ok || i == maxRank {
			return nil
		}
		sizes = append(sizes, size)
	}
	return sizes
}
