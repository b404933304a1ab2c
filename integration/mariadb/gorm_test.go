package mariadb_test

import (
	"errors"
	"testing"
	"time"

	"gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/isola/isola/integration/harness"
)

type Author struct {
	gorm.Model
	Name   string  `gorm:"size:80;not null;uniqueIndex;comment:as printed"`
	Email  *string `gorm:"size:80;unique"`
	Active bool    `gorm:"default:true"`
	Age    uint8   `gorm:"check:age < 150;default:18"`
	Role   string  `gorm:"type:enum('guest','staff');default:'guest'"`
	Born   *time.Time
	Books  []Book `gorm:"constraint:OnDelete:CASCADE"`
}

type Book struct {
	ID       uint
	AuthorID uint
	Title    string  `gorm:"index:by_title,priority:1;default:untitled"`
	Price    float64 `gorm:"type:decimal(8,2);index:by_title,priority:2,sort:desc"`
	Cover    []byte
	Notes    []string `gorm:"type:text;serializer:json"`
	Tags     []Tag    `gorm:"many2many:book_tags"`
}

type Tag struct {
	ID    uint
	Label string
}

func migrated(t *testing.T) *gorm.DB {
	t.Helper()
	db, err := gorm.Open(mysql.New(mysql.Config{Conn: open(t, dsn(start(t), ""))}), &gorm.Config{Logger: logger.Discard})
	harness.Must(t, err)
	harness.Must(t, db.AutoMigrate(&Author{}, &Book{}, &Tag{}))
	return db
}

func TestGORMMigratesOnce(t *testing.T) {
	db := migrated(t)
	harness.Must(t, db.Callback().Raw().After("gorm:raw").Register("changes", func(tx *gorm.DB) {
		t.Errorf("the second migration ran %s", tx.Statement.SQL.String())
	}))
	harness.Must(t, db.AutoMigrate(&Author{}, &Book{}, &Tag{}))
	harness.Must(t, db.Callback().Raw().Remove("changes"))

	m := db.Migrator()
	harness.Must(t, m.RenameIndex(&Book{}, "by_title", "titles"))
	harness.Must(t, m.AlterColumn(&Tag{}, "Label"))
	indexes, err := m.GetIndexes(&Book{})
	harness.Must(t, err)
	equal(t, "indexes", len(indexes), 3)
	equal(t, "renamed", m.HasIndex(&Book{}, "titles"), true)
	harness.Must(t, m.DropTable(&Author{}, &Book{}))
	equal(t, "still there", m.HasTable(&Author{}), false)
}

func TestGORMAssociations(t *testing.T) {
	db := migrated(t)
	ann := Author{Name: "Ann", Books: []Book{{Title: "One", Notes: []string{"x"}, Tags: []Tag{{Label: "a"}, {Label: "b"}}}, {Price: 9.5}}}
	harness.Must(t, db.Create(&ann).Error)
	var read Author
	harness.Must(t, db.Preload("Books.Tags").First(&read, ann.ID).Error)
	equal(t, "role", read.Role, "guest")
	equal(t, "title", read.Books[1].Title, "untitled")
	equal(t, "note", read.Books[0].Notes[0], "x")
	equal(t, "tags", len(read.Books[0].Tags), 2)
	harness.Must(t, db.Model(&read.Books[0]).Association("Tags").Replace(&Tag{Label: "c"}))
	equal(t, "tags after replacing", db.Model(&read.Books[0]).Association("Tags").Count(), 1)
	harness.Must(t, db.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{"age"})}).Create(&Author{Name: "Ann", Age: 40}).Error)
	harness.Must(t, db.First(&read, ann.ID).Error)
	equal(t, "age", read.Age, 40)
}

func TestGORMTransactions(t *testing.T) {
	db := migrated(t)
	undo := errors.New("undo")
	harness.Must(t, db.Transaction(func(tx *gorm.DB) error {
		harness.Must(t, tx.Create(&Tag{Label: "kept"}).Error)
		equal(t, "nested", tx.Transaction(func(tx *gorm.DB) error {
			harness.Must(t, tx.Create(&Tag{Label: "undone"}).Error)
			return undo
		}), undo)
		return tx.Create(&Tag{Label: "also kept"}).Error
	}))
	harness.Must(t, db.Transaction(func(tx *gorm.DB) error {
		var free []Tag
		harness.Must(t, tx.Clauses(clause.Locking{Strength: "UPDATE"}).First(&Tag{}, 1).Error)
		equal(t, "NOWAIT", code(db.Clauses(clause.Locking{Strength: "UPDATE", Options: "NOWAIT"}).First(&Tag{}, 1).Error), 1205)
		equal(t, "shared", db.Clauses(clause.Locking{Strength: "SHARE"}).First(&Tag{}, 3).Error, nil)
		harness.Must(t, db.Clauses(clause.Locking{Strength: "UPDATE", Options: "SKIP LOCKED"}).Find(&free).Error)
		equal(t, "rows not locked", len(free), 1)
		return nil
	}))
}
