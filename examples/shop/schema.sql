CREATE TABLE item (
    id    INT PRIMARY KEY,
    name  TEXT NOT NULL,
    stock INT NOT NULL CHECK (stock >= 0)
);

CREATE TABLE sale (
    id       SERIAL PRIMARY KEY,
    item     INT NOT NULL REFERENCES item,
    customer TEXT NOT NULL
);
