package term

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
)

// Key is a key press under the name that the configuration uses.
type Key struct {
	Name string // such as "ctrl+p", "shift+enter", "space" or "x"
	Text string // what it types, if anything
}

func (k Key) String() string { return k.Name }

// KeyOf names a key that Bubble Tea read.
func KeyOf(msg tea.KeyMsg) Key {
	k := Key{Name: msg.String()}
	if !msg.Alt && (msg.Type == tea.KeyRunes || msg.Type == tea.KeySpace) {
		k.Text = k.Name
	}
	k.Name = strings.Replace(k.Name, " ", "space", 1)
	return k
}

// KeyName returns the one spelling of a key that a person wrote, and whether terminals can send that key.
func KeyName(text string) (name string, ok bool) {
	name = strings.Join(strings.Fields(text), "")
	if len([]rune(name)) == 1 {
		return name, true
	}
	name = strings.NewReplacer("control", "ctrl", "ctrl-", "ctrl+", "alt-", "alt+", "shift-", "shift+", "escape", "esc",
		"return", "enter", "pageup", "pgup", "pagedown", "pgdown", "pgdn", "pgdown").Replace(strings.ToLower(name))
	bare := strings.TrimPrefix(name, "alt+")
	if len([]rune(bare)) == 1 || bare == "space" || name == "shift+enter" || name == "ctrl+enter" {
		return name, true
	}
	for kind := tea.KeyF20; kind <= tea.KeyBackspace; kind++ {
		if kind != tea.KeyRunes && bare != "" && kind.String() == bare {
			return name, true
		}
	}
	return name, false
}

// The bits of a key's modifiers, as terminals report them.
const (
	shift = 1 << iota
	alt
	ctrl
	locks = 64 | 128
)

// keypad is the old spelling of the keys that the kitty protocol numbers apart.
var keypad = map[int]string{
	57414: "\r", 57417: "\x1b[D", 57418: "\x1b[C", 57419: "\x1b[A", 57420: "\x1b[B",
	57421: "\x1b[5~", 57422: "\x1b[6~", 57423: "\x1b[H", 57424: "\x1b[F", 57426: "\x1b[3~",
}

// legacyKey rewrites a control sequence in the spelling that Bubble Tea v1 knows. Asking a terminal to report
// shift+enter changes how it sends many other keys. Enter with shift or ctrl has no old spelling, and becomes a Key.
func legacyKey(sequence string) (string, tea.Msg) {
	final := sequence[len(sequence)-1]
	fields := append(strings.Split(sequence[2:len(sequence)-1], ";"), "", "")
	number := func(s string) int { n, _ := strconv.Atoi(s); return n }
	mods := max(0, number(strings.Split(fields[1], ":")[0])-1) &^ locks
	switch {
	case strings.Trim(fields[0], "0123456789:") != "":
		return sequence, nil
	case final == 'u':
		// The codes are of the key, of its shifted form, and of the key in that place on a US keyboard.
		codes := append(strings.Split(fields[0], ":"), "", "")
		code := number(codes[0])
		if mods&ctrl != 0 {
			code = cmp.Or(number(codes[2]), code)
		} else if mods&shift != 0 {
			code = cmp.Or(number(codes[1]), code)
		}
		return modifiedKey(code, mods)
	case final == '~' && fields[0] == "27":
		return modifiedKey(number(fields[2]), mods)
	case mods != 0:
		return fmt.Sprintf("\x1b[%s;%d%c", fields[0], mods+1, final), nil
	case final == '~':
		return "\x1b[" + fields[0] + "~", nil
	case final >= 'P' && final <= 'S':
		return "\x1bO" + string(final), nil
	}
	return "\x1b[" + string(final), nil
}

func modifiedKey(code, mods int) (string, tea.Msg) {
	key := cmp.Or(keypad[code], string(rune(code)))
	switch {
	case key == "\r" && mods&shift != 0:
		return "", Key{Name: "shift+enter"}
	case key == "\r" && mods&ctrl != 0:
		return "", Key{Name: "ctrl+enter"}
	case key == "\t" && mods&shift != 0:
		return "\x1b[Z", nil
	case mods >= ctrl<<1, keypad[code] == "" && unicode.Is(unicode.Co, rune(code)): // super, or a media key
		return "", nil
	case mods&ctrl != 0 && (code == '-' || code == '/'):
		key = "\x1f"
	case mods&ctrl != 0 && code >= '@' && code <= 'z':
		key = string(rune(code & 0x1f))
	}
	if mods&alt != 0 {
		key = "\x1b" + key
	}
	return key, nil
}
