package gitstore

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// object is the content of an object, which may be shared with the cache.
type object struct {
	kind plumbing.ObjectType
	data []byte
}

func (o object) header() []byte {
	header := append(make([]byte, 0, 32), o.kind.String()...)
	return append(strconv.AppendInt(append(header, ' '), int64(len(o.data)), 10), 0)
}

func (o object) hash() (h Hash) {
	sum := sha1.New()
	sum.Write(o.header())
	sum.Write(o.data)
	sum.Sum(h[:0])
	return h
}

// BlobHash returns the id that git gives to a file with this content.
func BlobHash(data []byte) Hash { return object{plumbing.BlobObject, data}.hash() }

// Blob returns the content of a file. The caller must not change it.
func (s *Store) Blob(h Hash) ([]byte, error) { return s.objects.readAs(plumbing.BlobObject, h) }

// objects finds objects, loose or packed. It opens no pack until an object is not found loose.
type objects struct {
	dir   string
	cache cache

	mu      sync.RWMutex // held for reading while a pack is in use
	packs   []*pack      // largest first
	scanned bool

	// Where in packs to look first. Objects that are read together were mostly written together, and a large
	// import leaves hundreds of packs until they are merged.
	lastHit atomic.Int32
}

func (db *objects) readAs(kind plumbing.ObjectType, h Hash) ([]byte, error) {
	o, err := db.read(h)
	if err == nil && o.kind != kind {
		return nil, fmt.Errorf("%s %s: %w", kind, h, ErrNotFound)
	}
	return o.data, err
}

func (db *objects) read(h Hash) (object, error) {
	// Packing, by git or by us, may move an object at any moment, but always adds before it removes. So an
	// object is missing only if it is in no pack, not loose, and the set of packs has stood still.
	for changed := true; ; {
		o, err := db.readPacked(h)
		if err == nil {
			return o, nil
		}
		loose, looseErr := db.readLoose(h)
		if looseErr == nil {
			return loose, nil
		}
		if !changed {
			if errors.Is(looseErr, fs.ErrNotExist) {
				return object{}, fmt.Errorf("object %s: %w", h, err)
			}
			return object{}, fmt.Errorf("object %s: %w", h, looseErr)
		}
		if changed, err = db.rescan(); err != nil {
			return object{}, err
		}
	}
}

func (db *objects) readPacked(h Hash) (object, error) {
	db.mu.RLock()
	defer db.mu.RUnlock()
	err, first := ErrNotFound, int(db.lastHit.Load())
	for i := range db.packs {
		at := (first + i) % len(db.packs)
		p := db.packs[at]
		offset, fault := p.index.find(h)
		if errors.Is(fault, ErrNotFound) {
			continue
		}
		if err = fault; err == nil {
			var o object
			if o, err = p.read(offset, &db.cache); err == nil {
				db.lastHit.Store(int32(at))
				return o, nil
			}
		}
	}
	return object{}, err
}

func (db *objects) loosePath(h Hash) string {
	name := h.String()
	return db.dir + "/" + name[:2] + "/" + name[2:]
}

func (db *objects) readLoose(h Hash) (object, error) {
	file, err := os.Open(db.loosePath(h))
	if err != nil {
		return object{}, err
	}
	defer func() { _ = file.Close() }()
	in := newInflater(file, 0)
	defer in.release()
	var all bytes.Buffer
	if err = in.start(); err == nil {
		_, err = io.Copy(&all, in.zlib)
	}
	header, data, _ := bytes.Cut(all.Bytes(), []byte{0})
	name, _, _ := strings.Cut(string(header), " ")
	kind, kindErr := plumbing.ParseObjectType(name)
	if err = errors.Join(err, kindErr); err != nil {
		return object{}, damaged(file.Name(), err)
	}
	return object{kind, data}, nil
}

// looseIn lists the loose objects whose id starts with a byte.
func (db *objects) looseIn(first byte) ([]Hash, error) {
	prefix := fmt.Sprintf("%02x", first)
	names, err := readNames(db.dir + "/" + prefix)
	var found []Hash
	for _, name := range names {
		if plumbing.IsHash(prefix + name) {
			found = append(found, plumbing.NewHash(prefix+name))
		}
	}
	return found, err
}

// packNames lists the packs, as paths without an extension.
func (db *objects) packNames() ([]string, error) {
	names, err := readNames(db.dir + "/pack")
	var packs []string
	for _, name := range names {
		// A name that starts with a dot is one that `git repack` has not finished.
		if stem, ok := strings.CutSuffix(name, ".pack"); ok && name[0] != '.' {
			packs = append(packs, db.dir+"/pack/"+stem)
		}
	}
	return packs, err
}

// rescan opens the packs that have appeared and closes those that have gone.
func (db *objects) rescan() (changed bool, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	names, err := db.packNames()
	if err != nil {
		return false, err
	}
	db.scanned = true
	db.packs = slices.DeleteFunc(db.packs, func(p *pack) bool {
		gone := !slices.Contains(names, p.name)
		if gone {
			p.close()
			changed = true
		}
		return gone
	})
	for _, name := range names {
		if slices.ContainsFunc(db.packs, func(p *pack) bool { return p.name == name }) {
			continue
		}
		p, openErr := openPack(name)
		switch {
		case openErr == nil:
			db.packs, changed = append(db.packs, p), true
		case !errors.Is(openErr, fs.ErrNotExist):
			err = openErr
		case !exists(name + ".pack"): // replaced since it was listed
			changed = true
		}
	}
	slices.SortFunc(db.packs, func(a, b *pack) int { return b.index.count - a.index.count })
	if changed {
		return true, nil // a damaged pack matters only if the others lack the object
	}
	return false, err
}

// forgetRemoved closes packs that are no longer on disk, so that nothing is built on objects that were erased.
func (db *objects) forgetRemoved() {
	db.mu.RLock()
	scanned := db.scanned
	db.mu.RUnlock()
	if scanned {
		_, _ = db.rescan() // the read that needs a damaged pack reports it
	}
}

func (db *objects) close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, p := range db.packs {
		p.close()
	}
	db.packs, db.scanned = nil, false
}

// Expand returns the commits whose id starts with a prefix of at least four hex digits.
func (s *Store) Expand(prefix string) ([]Hash, error) {
	prefix = strings.ToLower(prefix)
	padded := prefix + strings.Repeat("0", max(0, 40-len(prefix)))
	if len(prefix) < 4 || !plumbing.IsHash(padded) {
		return nil, nil
	}
	db, lowest := s.objects, plumbing.NewHash(padded)
	found, err := db.looseIn(lowest[0])
	if err != nil {
		return nil, err
	}
	if _, err := db.rescan(); err != nil {
		return nil, err
	}
	db.mu.RLock()
	for _, p := range db.packs {
		from, _, fault := p.index.search(lowest)
		err = errors.Join(err, fault, p.index.scan(from, func(e packed) bool {
			found = append(found, e.hash)
			return strings.HasPrefix(e.hash.String(), prefix)
		}))
	}
	db.mu.RUnlock()
	plumbing.HashesSort(found)
	return slices.DeleteFunc(slices.Compact(found), func(h Hash) bool {
		if !strings.HasPrefix(h.String(), prefix) {
			return true
		}
		_, err := db.readAs(plumbing.CommitObject, h)
		return err != nil
	}), err
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w): `git fsck` says what is lost, and a backup or a remote may have it", path, cause)
}
