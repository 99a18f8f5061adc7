package torch

import "sync"

// PackInt8 lays out [out, in] signed bytes for Int8Product, as suits inputs of about so many rows.
func PackInt8(weight Tensor, rows int) Tensor {
	return Call("onednn::qlinear_prepack", weight, []int{rows, weight.Size(1)})
}

// Int8Product returns x·weightᵀ in float32, for unsigned bytes and a packed weight. Scales and zeros hold each
// output's scale and zero point.
func Int8Product(x, packed, scales, zeros Tensor) Tensor {
	return Call("onednn::qlinear_pointwise", x, 1.0, 0, packed, scales, zeros, nil, 1.0, 0, Float32, "none", []int{}, "")
}

// Int8Levels returns the largest integer that a weight of Int8Product may have. Without VNNI, oneDNN adds pairs of
// products in 16 bits, which only 7-bit weights cannot overflow.
var Int8Levels = sync.OnceValue(func() (levels int) {
	const size, fullestInput, fullestWeight = 64, 255, 127
	Scoped(func() {
		x, weight := Zeros(size, size).Add(fullestInput).To(Byte), Zeros(size, size).Add(fullestWeight).To(signedByte)
		sums := Int8Product(x, PackInt8(weight, size), Zeros(size).Add(1), Zeros(size).To(Int64))
		levels = fullestWeight
		if sums.Mean().Item() < 0.99*size*fullestInput*fullestWeight {
			levels /= 2
		}
	})
	return levels
})
