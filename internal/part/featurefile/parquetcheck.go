package featurefile

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet library allocates whatever a list or a page declares, so those sizes are checked first.

const maxPageBytes = 256 << 20

func checkParquetSizes(data []byte) error {
	const magic, trailerSize = "PAR1", 8
	footerEnd := len(data) - trailerSize
	if footerEnd < 0 || string(data[footerEnd+4:]) != magic || int(little.Uint32(data[footerEnd:])) > footerEnd {
		return errors.New("it does not end with a footer")
	}
	var footer format.FileMetaData
	if _, err := decodeThrift(data[footerEnd-int(little.Uint32(data[footerEnd:])):footerEnd], &footer); err != nil {
		return err
	}
	for _, element := range footer.Schema {
		if int(element.NumChildren.V) > len(footer.Schema) {
			return errors.New("its schema declares more columns than it lists")
		}
	}
	for _, group := range footer.RowGroups {
		for _, column := range group.Columns {
			start, size := column.MetaData.DataPageOffset, column.MetaData.TotalCompressedSize
			if column.MetaData.DictionaryPageOffset != 0 {
				start = column.MetaData.DictionaryPageOffset
			}
			if start < 0 || size < 0 || size > int64(len(data))-start {
				return errors.New("a column lies outside the file")
			}
			if err := checkPages(data[start:start+size], column.MetaData.Codec); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPages(data []byte, codec format.CompressionCodec) error {
	for len(data) > 0 {
		var page format.PageHeader
		used, err := decodeThrift(data, &page)
		if err != nil {
			return err
		}
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
		var snappySize uint64 // Snappy declares the size again.
		if codec == format.Snappy && page.Type != format.DataPageV2 {
			snappySize, _ = binary.Uvarint(data[used:])
		}
		if page.UncompressedPageSize > maxPageBytes || snappySize > maxPageBytes || values > maxPageBytes/8 {
			return fmt.Errorf("a page is larger than %d MiB", maxPageBytes>>20)
		}
		if page.CompressedPageSize < 0 || int(page.CompressedPageSize) > len(data)-used {
			return errors.New("a page lies outside its column")
		}
		data = data[used+int(page.CompressedPageSize):]
	}
	return nil
}

func decodeThrift(data []byte, value any) (used int, err error) {
	reader := boundedLists{new(thrift.CompactProtocol).NewReaderFromBytes(data), len(data)}
	err = thrift.NewDecoder(reader).Decode(value)
	return reader.BytesRead(), err
}

// boundedLists refuses a list of more items than there are bytes.
type boundedLists struct {
	thrift.BytesReader
	size int
}

func (r boundedLists) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if int(list.Size) > r.size {
		return thrift.List{}, errors.New("a list is longer than the file")
	}
	return list, err
}
