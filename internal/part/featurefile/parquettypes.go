package featurefile

import (
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// numberReader returns what reads a column by its logical type. A date is not a number: as a
// feature, it would tell when each class was recorded.
func numberReader(field parquet.Field) func(parquet.Value) (float64, bool) {
	var logical format.LogicalTypeValue
	if declared := field.Type().LogicalType(); declared != nil {
		logical = declared.Value
	}
	if _, decimal := logical.(*format.DecimalType); !decimal && field.Type().Kind() == parquet.FixedLenByteArray && field.Type().Length() == 2 {
		return halfFloat // The library does not pass on that logical type.
	}
	switch logical := logical.(type) {
	case nil:
		return storedNumber
	case *format.IntType:
		if logical.IsSigned {
			return storedNumber
		}
		return func(value parquet.Value) (float64, bool) {
			if value.Kind() == parquet.Int32 {
				return float64(value.Uint32()), true
			}
			return float64(value.Uint64()), true
		}
	case *format.DecimalType:
		return func(value parquet.Value) (float64, bool) {
			return unscaled(value) / math.Pow10(int(logical.Scale)), true
		}
	case *format.TimeType:
		perSecond := map[string]float64{"MILLIS": 1e3, "MICROS": 1e6, "NANOS": 1e9}[logical.Unit.String()]
		return func(value parquet.Value) (float64, bool) { return unscaled(value) / perSecond, true }
	}
	return func(parquet.Value) (float64, bool) { return math.NaN(), false }
}

func halfFloat(value parquet.Value) (float64, bool) {
	return float64(float16.Frombits(little.Uint16(value.ByteArray())).Float32()), true
}

func storedNumber(value parquet.Value) (float64, bool) {
	switch value.Kind() {
	case parquet.Float:
		return float64(value.Float()), true
	case parquet.Double:
		return value.Double(), true
	case parquet.Int32:
		return float64(value.Int32()), true
	case parquet.Int64:
		return float64(value.Int64()), true
	}
	return math.NaN(), false
}

// unscaled reads an integer, which may be stored as big-endian bytes in two's complement.
func unscaled(value parquet.Value) float64 {
	if number, ok := storedNumber(value); ok {
		return number
	}
	data := value.ByteArray()
	integer := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		integer.Sub(integer, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	number, _ := integer.Float64()
	return number
}
