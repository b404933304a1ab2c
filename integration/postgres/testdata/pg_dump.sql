SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA audit;
ALTER SCHEMA audit OWNER TO postgres;
CREATE TYPE public.mood AS ENUM (
    'sad',
    'ok',
    'happy'
);
ALTER TYPE public.mood OWNER TO postgres;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE audit.entry (
    order_id bigint NOT NULL,
    line integer NOT NULL,
    body bytea,
    weight double precision DEFAULT '-1.5'::numeric
);
ALTER TABLE audit.entry OWNER TO postgres;
CREATE TABLE public."order" (
    id bigint NOT NULL,
    customer_id integer NOT NULL,
    token uuid DEFAULT gen_random_uuid(),
    quantity smallint DEFAULT 1 NOT NULL,
    price numeric(10,2) DEFAULT 0,
    total numeric GENERATED ALWAYS AS ((price * (quantity)::numeric)) STORED,
    placed date DEFAULT CURRENT_DATE,
    note text,
    CONSTRAINT fair CHECK ((price >= (0)::numeric)),
    CONSTRAINT order_note_check CHECK ((note <> ''::text)),
    CONSTRAINT order_quantity_check CHECK (((quantity > 0) AND (quantity <= 100)))
);
ALTER TABLE public."order" OWNER TO postgres;
CREATE VIEW public.big_order AS
 SELECT id,
    total
   FROM public."order"
  WHERE (total > (100)::numeric);
ALTER VIEW public.big_order OWNER TO postgres;
CREATE TABLE public.customer (
    id integer NOT NULL,
    email character varying(80) NOT NULL,
    name text DEFAULT 'anonymous'::text NOT NULL,
    code character(3) DEFAULT 'abc'::bpchar,
    state character varying(10) DEFAULT 'new'::character varying,
    feeling public.mood DEFAULT 'ok'::public.mood,
    tags text[] DEFAULT '{}'::text[],
    profile jsonb,
    active boolean DEFAULT true NOT NULL,
    joined timestamp(3) with time zone DEFAULT now() NOT NULL,
    CONSTRAINT customer_state_check CHECK (((state)::text = ANY ((ARRAY['new'::character varying, 'old'::character varying])::text[])))
);
ALTER TABLE public.customer OWNER TO postgres;
COMMENT ON TABLE public.customer IS 'Who buys';
COMMENT ON COLUMN public.customer.email IS 'Where to write';
CREATE SEQUENCE public.customer_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.customer_id_seq OWNER TO postgres;
ALTER SEQUENCE public.customer_id_seq OWNED BY public.customer.id;
ALTER TABLE public."order" ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.order_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE public.ticket
    START WITH 100
    INCREMENT BY 5
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.ticket OWNER TO postgres;
ALTER TABLE ONLY public.customer ALTER COLUMN id SET DEFAULT nextval('public.customer_id_seq'::regclass);
COPY audit.entry (order_id, line, body, weight) FROM stdin;
1	1	\\x00ff	-1.5
\.
COPY public.customer (id, email, name, code, state, feeling, tags, profile, active, joined) FROM stdin;
1	a@example.com	anonymous	abc	new	ok	{x,"y z"}	{"a": [1]}	t	2020-01-02 03:04:05+00
\.
COPY public."order" (id, customer_id, token, quantity, price, placed, note) FROM stdin;
1	1	\N	20	9.50	2020-02-03	two\nlines
\.
SELECT pg_catalog.setval('public.customer_id_seq', 1, true);
SELECT pg_catalog.setval('public.order_id_seq', 1, true);
SELECT pg_catalog.setval('public.ticket', 100, false);
ALTER TABLE ONLY audit.entry
    ADD CONSTRAINT entry_pkey PRIMARY KEY (order_id, line);
ALTER TABLE ONLY public.customer
    ADD CONSTRAINT customer_email_key UNIQUE (email);
ALTER TABLE ONLY public.customer
    ADD CONSTRAINT customer_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public."order"
    ADD CONSTRAINT order_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX customer_lower ON public.customer USING btree (lower((email)::text));
CREATE INDEX order_by_day ON public."order" USING btree (placed DESC, customer_id);
CREATE INDEX order_noted ON public."order" USING btree (customer_id) WHERE (note IS NOT NULL);
ALTER TABLE ONLY audit.entry
    ADD CONSTRAINT entry_order_id_fkey FOREIGN KEY (order_id) REFERENCES public."order"(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public."order"
    ADD CONSTRAINT order_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customer(id) ON DELETE CASCADE;
