package postgres

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	driver "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/isola/isola/integration/harness"
)

type Author struct {
	gorm.Model
	Email  string  `gorm:"size:80;uniqueIndex;not null;comment:where to write"`
	Handle *string `gorm:"unique"`
	Role   string  `gorm:"default:member"`
	Age    int16   `gorm:"default:18;check:age >= 0"`
	Active bool    `gorm:"default:true"`
	Books  []Book  `gorm:"constraint:OnDelete:CASCADE"`
}

type Book struct {
	ID       uint
	AuthorID uint    `gorm:"index:by_author,priority:1"`
	Title    string  `gorm:"index:by_author,priority:2,sort:desc"`
	Price    float64 `gorm:"type:numeric(10,2)"`
	Cover    []byte
	Tags     []Tag `gorm:"many2many:book_tags"`
}

type Tag struct {
	ID   uint
	Name string
}

// changes keeps the statements that are not queries.
type changes struct {
	logger.Interface
	seen []string
}

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if text, _ := statement(); !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(text)), "SELECT") {
		c.seen = append(c.seen, text)
	}
}

func TestGORM(t *testing.T) {
	db, err := gorm.Open(driver.Open(start(t).url()), &gorm.Config{Logger: logger.Discard, TranslateError: true})
	harness.Must(t, err)
	harness.Must(t, db.AutoMigrate(&Author{}, &Book{}, &Tag{}))
	log := &changes{Interface: logger.Discard}
	harness.Must(t, db.Session(&gorm.Session{Logger: log}).AutoMigrate(&Author{}, &Book{}, &Tag{}))
	equal(t, "the second migration", strings.Join(log.seen, "\n"), "")
	indexes, err := db.Migrator().GetIndexes(&Book{})
	harness.Must(t, err)
	equal(t, "indexes", len(indexes), 1)

	harness.Must(t, db.Create(&Author{Email: "a", Books: []Book{{Title: "One", Tags: []Tag{{Name: "x"}, {Name: "y"}}}, {Title: "Two"}}}).Error)
	equal(t, "a duplicate", errors.Is(db.Create(&Author{Email: "a"}).Error, gorm.ErrDuplicatedKey), true)
	var author Author
	harness.Must(t, db.Preload("Books", "title = ?", "One").Preload("Books.Tags").First(&author).Error)
	equal(t, "role", author.Role, "member")
	equal(t, "tags", len(author.Books[0].Tags), 2)
	harness.Must(t, db.Model(&author.Books[0]).Association("Tags").Replace(&Tag{Name: "z"}))
	equal(t, "replaced tags", db.Model(&author.Books[0]).Association("Tags").Count(), 1)

	harness.Must(t, db.Transaction(func(tx *gorm.DB) error {
		harness.Must(t, tx.Clauses(clause.Locking{Strength: "UPDATE"}).First(&Book{}).Error)
		equal(t, "NOWAIT", state(db.Clauses(clause.Locking{Strength: "SHARE", Options: "NOWAIT"}).First(&Book{}).Error), "55P03")
		var next Book
		harness.Must(t, db.Clauses(clause.Locking{Strength: "UPDATE", Options: "SKIP LOCKED"}).First(&next).Error)
		equal(t, "SKIP LOCKED", next.Title, "Two")

		undo := errors.New("undo")
		equal(t, "the inner transaction", tx.Transaction(func(tx *gorm.DB) error {
			harness.Must(t, tx.Create(&Author{Email: "undone"}).Error)
			return undo
		}), undo)
		return tx.Transaction(func(tx *gorm.DB) error { return tx.Create(&Author{Email: "kept"}).Error })
	}))
	var emails []string
	harness.Must(t, db.Model(&Author{}).Order("id").Pluck("email", &emails).Error)
	equal(t, "authors", strings.Join(emails, " "), "a kept")
}
