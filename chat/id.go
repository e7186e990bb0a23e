package chat

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

const (
	chatIDDigits    = 16
	messageIDDigits = 12
)

// ImportedID is the id of the chat that another app knows by key. It is the same on every machine.
func ImportedID(app, key string) string {
	return Digest([]byte(app + ":" + key))[:chatIDDigits]
}

// ImportedMessageID is the id of the message that another app knows by key.
func ImportedMessageID(key string) string {
	return Digest([]byte(key))[:messageIDDigits]
}

// Digest is the SHA-256 of data in hex, by which attachments are stored.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func randomID(digits int) string {
	return Digest([]byte(rand.Text()))[:digits]
}
