package ui

import (
	"slices"

	"chathub/chat"
)

func hasAttachments(a *app) bool {
	return len(a.draft().files)+len(a.draft().kept) > 0
}

// chooseAttachment refuses a file at once if it could never be sent. It is read again when it is.
func (a *app) chooseAttachment() {
	a.askPath("Attach a file", "A text file, or a PNG, JPEG, GIF or WebP image.", "", func(path string) {
		d := a.draft()
		a.load(func() result {
			_, err := chat.ReadFile(path)
			return func() {
				if !a.failed(err) && !slices.Contains(d.files, path) {
					d.files = append(d.files, path)
					a.draftTouched(d)
					a.setFocus(inComposer)
				}
			}
		})
	})
}

func (a *app) detach() {
	if d := a.draft(); len(d.files) > 0 {
		d.files = d.files[:len(d.files)-1]
	} else {
		d.kept = d.kept[:len(d.kept)-1]
	}
	a.draftChanged()
}

// attachFiles reads files into a turn, as attachments of its prompt.
func attachFiles(t *chat.Turn, paths []string) error {
	for _, path := range paths {
		f, err := chat.ReadFile(path)
		if err != nil {
			return err
		}
		t.Files = append(t.Files, f)
		t.Add[0].Attachments = append(slices.Clip(t.Add[0].Attachments), f.Attachment)
	}
	return nil
}
