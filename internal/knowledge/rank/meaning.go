package rank

import (
	"math"
	"slices"
)

// Vector is an embedding at a byte a dimension, which ranks as well as four do.
type Vector struct {
	// Bytes are signed.
	Bytes  []byte
	length float64
}

// NewVector takes an embedding of any length.
func NewVector(embedding []float64) Vector {
	largest := math.SmallestNonzeroFloat64
	for _, value := range embedding {
		largest = max(largest, math.Abs(value))
	}
	packed := make([]byte, len(embedding))
	for i, value := range embedding {
		packed[i] = byte(int8(math.Round(value / largest * math.MaxInt8)))
	}
	return VectorOf(packed)
}

// VectorOf takes the Bytes of a stored vector.
func VectorOf(packed []byte) Vector { return Vector{packed, math.Sqrt(dot(packed, packed))} }

func dot(a, b []byte) float64 {
	var sum int32
	for i, value := range a {
		sum += int32(int8(value)) * int32(int8(b[i]))
	}
	return float64(sum)
}

// likeness is the cosine, or 0 for vectors of two models.
func (v Vector) likeness(other Vector) float64 {
	if len(v.Bytes) != len(other.Bytes) || v.length*other.length == 0 {
		return 0
	}
	return dot(v.Bytes, other.Bytes) / v.length / other.length
}

// Meaning is a question's vector, and how alike a passage must be to be more than a stray match.
type Meaning struct {
	Vector Vector
	Stray  float64
}

// WithVectors returns the same index with a vector for each passage. One that is missing is the zero value.
func (x *Index) WithVectors(vectors []Vector) *Index {
	with := *x
	with.vectors = vectors
	return &with
}

// Nearest returns the likeness of the passage that is most like a vector.
func (x *Index) Nearest(v Vector) (likeness float64) {
	for _, other := range x.vectors {
		likeness = max(likeness, v.likeness(other))
	}
	return likeness
}

func (xs Indexes) byMeaning(v Vector) []Hit {
	var best shortlist
	for _, x := range xs {
		for id, other := range x.vectors {
			if likeness := v.likeness(other); likeness > 0 {
				best.add(key{x, int32(id)}.hit(likeness))
			}
		}
	}
	return best
}

// fuse adds up reciprocal ranks. Meaning counts only where it is no stray match.
func fuse(byWords, byMeaning []Hit, stray float64) (fused []Hit) {
	const evenness = 10
	byMeaning = slices.DeleteFunc(byMeaning, func(h Hit) bool { return h.Score <= stray })
	for _, ranking := range [][]Hit{byWords, byMeaning} {
		for place, h := range ranking {
			h.Score = evenness / float64(evenness+place)
			if at := slices.IndexFunc(fused, func(other Hit) bool { return other.key == h.key }); at >= 0 {
				fused[at].Score += h.Score
			} else {
				fused = append(fused, h)
			}
		}
	}
	slices.SortStableFunc(fused, bestFirst)
	return fused
}
