// Package theme owns every colour and text style, for dark and light terminals, 16 colours and none.
package theme

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Style is the escape sequence that starts a look. Styles add up by joining them, and "" is plain text.
// Frames are drawn many times a second, so lipgloss works each style out once rather than for each span.
type Style string

// Reset ends every style.
const Reset = "\x1b[0m"

// Paint returns text in the style.
func (s Style) Paint(text string) string {
	if s == "" || text == "" {
		return text
	}
	return string(s) + text + Reset
}

// Theme is the set of styles in force. The zero Theme is plain text, for a pipe.
type Theme struct {
	Bold, Italic, Underline, Strike Style

	Faint, Accent, Good, Warn, Bad Style
	Border, Focus                  Style // of a pane, and of the one with the focus
	Selected, Match, Banner        Style // a row in a list, a search hit, the time-travel banner
	User, Assistant                Style // the name above a message
	Added, Removed                 Style // words in a diff

	Heading, Link, Code, Quote                       Style
	Keyword, Type, Function, String, Number, Comment Style

	Hyperlinks bool // links may be marked with OSC 8
}

// Depth is how many colours a terminal shows.
type Depth int

// The depths.
const (
	NoColor Depth = iota
	Colors16
	Colors256
)

// Detect returns the theme that the environment asks for. The setting is "dark", "light", or anything else to
// follow COLORFGBG and otherwise assume dark. It never asks the terminal.
func Detect(setting string) *Theme {
	dark := setting != "light"
	if setting != "light" && setting != "dark" {
		colours := os.Getenv("COLORFGBG")
		background, err := strconv.Atoi(colours[strings.LastIndex(colours, ";")+1:])
		dark = err != nil || background != 7 && background != 15
	}
	name, depth := os.Getenv("TERM"), Colors16
	switch {
	case os.Getenv("NO_COLOR") != "" || name == "dumb":
		depth = NoColor
	case os.Getenv("COLORTERM") != "" || strings.Contains(name, "256") || strings.Contains(name, "direct") ||
		strings.Contains(name, "kitty") || strings.Contains(name, "ghostty") || name == "alacritty" || name == "foot":
		depth = Colors256
	}
	t := New(dark, depth)
	t.Hyperlinks = name != "dumb" && name != "linux" && !strings.HasPrefix(name, "vt")
	return t
}

// New builds the theme for a background and a colour depth.
func New(dark bool, depth Depth) *Theme {
	r := lipgloss.NewRenderer(io.Discard)
	r.SetHasDarkBackground(dark)
	r.SetColorProfile(termenv.ANSI)
	if depth == Colors256 {
		r.SetColorProfile(termenv.ANSI256)
	}
	plain := r.NewStyle()
	start := func(s lipgloss.Style) Style {
		sequence, _, _ := strings.Cut(s.Render("x"), "x")
		return Style(sequence)
	}
	// Each colour is given for 256 and 16 colours on a dark background, then on a light one.
	colour := func(dark256, dark16, light256, light16 string) lipgloss.TerminalColor {
		if depth == NoColor {
			return lipgloss.NoColor{}
		}
		return lipgloss.CompleteAdaptiveColor{
			Dark:  lipgloss.CompleteColor{ANSI256: dark256, ANSI: dark16},
			Light: lipgloss.CompleteColor{ANSI256: light256, ANSI: light16},
		}
	}
	ink := func(c lipgloss.TerminalColor) Style { return start(plain.Foreground(c)) }
	blue, green := ink(colour("111", "12", "25", "4")), ink(colour("114", "10", "28", "2"))
	yellow, red := ink(colour("179", "11", "130", "5")), ink(colour("210", "9", "160", "1"))
	purple, cyan := ink(colour("183", "13", "91", "5")), ink(colour("80", "14", "30", "6"))
	bold, reverse := start(plain.Bold(true)), start(plain.Reverse(true))

	t := &Theme{
		Bold: bold, Italic: start(plain.Italic(true)), Underline: "\x1b[4m", Strike: "\x1b[9m",
		Faint: start(plain.Faint(true)), Accent: blue, Good: green, Warn: yellow, Bad: red,
		Focus: blue, Selected: reverse, Match: yellow + bold + reverse, Banner: yellow + reverse,
		User: green + bold, Assistant: purple + bold, Heading: blue + bold, Code: cyan,
		Keyword: purple, Type: cyan, Function: blue, String: green, Number: yellow,
	}
	t.Border = t.Faint
	switch depth {
	case Colors256:
		t.Faint, t.Border = ink(colour("246", "", "242", "")), ink(colour("240", "", "249", ""))
		t.Selected = bold + start(plain.Background(colour("238", "", "253", "")))
	case NoColor:
		t.Focus, t.Bad, t.Keyword = bold, bold, bold
	case Colors16:
	}
	t.Link, t.Quote, t.Comment = blue+t.Underline, t.Faint, t.Faint+t.Italic
	t.Added, t.Removed = green+t.Underline, red+t.Strike
	return t
}
