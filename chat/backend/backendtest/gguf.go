package backendtest

import "encoding/binary"

// The types of a GGUF file's settings.
const (
	ggufUint   uint32 = 4
	ggufInt    uint32 = 5
	ggufFloat  uint32 = 6
	ggufString uint32 = 8
	ggufArray  uint32 = 9
)

// ggufFile writes version 3 of the format that llama.cpp and Ollama load.
type ggufFile struct {
	settings, headings, weights []byte
	settingCount, tensorCount   uint64
}

func (f *ggufFile) set(key string, values ...any) {
	f.settingCount++
	f.settings = put(put(f.settings, key), values...)
}

func (f *ggufFile) text(key, value string) {
	f.set(key, ggufString, value)
}

func (f *ggufFile) number(key string, value int) {
	f.set(key, ggufUint, uint32(value))
}

// tensor adds rows of 32-bit floats. A row is a multiple of the format's 32-byte alignment, so none is padded.
func (f *ggufFile) tensor(name string, values []float32) {
	const float32Type = uint32(0)
	shape := []uint64{width}
	if rows := len(values) / width; rows > 1 {
		shape = append(shape, uint64(rows))
	}
	f.tensorCount++
	f.headings = put(f.headings, name+".weight", uint32(len(shape)), shape, float32Type, uint64(len(f.weights)))
	f.weights = put(f.weights, values)
}

func (f *ggufFile) bytes() []byte {
	head := put([]byte("GGUF"), uint32(3), f.tensorCount, f.settingCount, f.settings, f.headings)
	return put(head, make([]byte, -len(head)&31), f.weights)
}

func put(b []byte, values ...any) []byte {
	for _, v := range values {
		switch v := v.(type) {
		case string:
			b = put(b, uint64(len(v)), []byte(v))
		case []string:
			for _, s := range v {
				b = put(b, s)
			}
		default:
			b, _ = binary.Append(b, binary.LittleEndian, v) // fails only for a type of no fixed size
		}
	}
	return b
}
