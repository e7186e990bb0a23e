package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"chathub/ui/term"
)

// writeInEditor hands the draft to the person's own editor.
func (a *app) writeInEditor() {
	a.setFocus(inComposer)
	a.saveDrafts()
	d := a.draft()
	before := d.Text()
	a.command(term.Away(func() tea.Msg {
		text, err := editText(before)
		return result(func() {
			if !a.failed(err) && text != before {
				d.Set(text)
				a.draftChanged()
			}
		})
	}))
}

// editText runs $VISUAL or $EDITOR as git does: the shell reads its arguments, but never the file's name.
func editText(text string) (string, error) {
	file, err := os.CreateTemp("", "chathub-*.md")
	if err != nil {
		return "", fmt.Errorf("cannot make a file for the editor: %w", err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("cannot make a file for the editor: %w", err)
	}
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if err := term.Attach(exec.Command("/bin/sh", "-c", program+` "$@"`, program, file.Name())).Run(); err != nil {
		return "", fmt.Errorf("the editor %q failed (%w), so the draft is as it was: $VISUAL or $EDITOR names the editor", program, err)
	}
	data, err := os.ReadFile(file.Name())
	if err != nil || string(data) == text {
		return text, err
	}
	// Editors end a file with a line end, which is no part of the message.
	return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), "\n"), nil
}
