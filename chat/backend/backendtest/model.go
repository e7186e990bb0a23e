package backendtest

import (
	"fmt"
	"slices"
	"strings"
)

// Reply is what Tiny says to every prompt.
const Reply = "Hello, 世界"

// Model is a one-layer llama whose weights are set so that it always gives the same reply. A prompt costs it
// about a token a byte, so its usage shows how much a server received.
type Model struct {
	Name    string
	Say     []string // the tokens of the reply: all different, and fewer than 63
	Context int      // the length that it claims to be trained on
	Thinks  bool     // Ollama is told that it reasons between <think> tags
}

// Tiny is the model for most tests.
func Tiny() Model {
	return Model{Name: "tiny", Say: []string{"Hello", ",", " 世界"}, Context: 16384}
}

const (
	width    = 64 // of every layer
	endToken = 2

	chatML = "{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\n' + m['content'] + '<|im_end|>\n' }}{% endfor %}" +
		"{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)

// vocabulary returns every token and its kind, and the ids of those that the model says, in order.
func (m Model) vocabulary() (tokens []string, kinds []int32, script []int) {
	const normal, unknown, control, rawByte = 1, 2, 3, 6
	tokens = []string{"<unk>", "<s>", "<|im_end|>", "<|im_start|>", "▁"}
	kinds = []int32{unknown, control, control, control, normal}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, rawByte)
	}
	for _, piece := range m.Say {
		script = append(script, len(tokens))
		tokens, kinds = append(tokens, strings.ReplaceAll(piece, " ", "▁")), append(kinds, normal)
	}
	return tokens, kinds, script
}

// gguf builds the model's file. The layer's weights are zero, so each token alone decides the next: the nth
// token of the script lights column n, any other lights column 0, and column n votes for the token after it.
func (m Model) gguf() []byte {
	tokens, kinds, script := m.vocabulary()
	embedding, output := make([]float32, len(tokens)*width), make([]float32, len(tokens)*width)
	for id := range tokens {
		embedding[id*width+slices.Index(script, id)+1] = 1
	}
	for column, id := range append(script, endToken) {
		output[id*width+column] = 10
	}

	var f ggufFile
	f.tensor("token_embd", embedding)
	f.tensor("output", output)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		f.tensor(name, slices.Repeat([]float32{1}, width))
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		f.tensor("blk.0."+name, make([]float32, width*width))
	}
	f.text("general.architecture", "llama")
	f.text("general.name", m.Name)
	f.number("general.file_type", 0)
	f.number("llama.context_length", m.Context)
	f.number("llama.embedding_length", width)
	f.number("llama.feed_forward_length", width)
	f.number("llama.block_count", 1)
	f.number("llama.attention.head_count", 1)
	f.number("llama.attention.head_count_kv", 1)
	f.number("llama.rope.dimension_count", width)
	f.number("llama.vocab_size", len(tokens))
	f.set("llama.attention.layer_norm_rms_epsilon", ggufFloat, float32(1e-5))
	f.text("tokenizer.ggml.model", "llama")
	f.set("tokenizer.ggml.tokens", ggufArray, ggufString, uint64(len(tokens)), tokens)
	f.set("tokenizer.ggml.scores", ggufArray, ggufFloat, uint64(len(tokens)), make([]float32, len(tokens)))
	f.set("tokenizer.ggml.token_type", ggufArray, ggufInt, uint64(len(tokens)), kinds)
	f.number("tokenizer.ggml.bos_token_id", 1)
	f.number("tokenizer.ggml.eos_token_id", endToken)
	f.text("tokenizer.chat_template", chatML)
	return f.bytes()
}
