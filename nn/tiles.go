package nn

import "soundbite/torch"

// InTiles applies a function that treats each row by itself to tiles of one height, the last filled up with zeros.
// Several may be at work at once.
//
// Libraries choose their method by the shape. On the CPU that changes a row's last bit with the size of its batch,
// which int8 layers then magnify. On a GPU, cuFFT would make a plan for each size.
func InTiles(x torch.Tensor, height int, apply func(tile torch.Tensor) torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		tiles := torch.CallAll("aten::split.Tensor", x, height)
		return torch.CatPieces(len(tiles), func(i int) torch.Tensor {
			shape := tiles[i].Shape()
			rows := shape[0]
			if rows == height {
				return apply(tiles[i])
			}
			shape[0] = height - rows
			return apply(torch.Cat(0, tiles[i], torch.Call("aten::new_zeros", x, shape))).Narrow(0, 0, rows)
		})
	})
}
