/*
 * Times a host's own memory, and then asks the kernel where each of its pages lies. It prints one line of JSON.
 *
 *     memory-probe TEST PLACE SIZE THREADS RAMP RUNTIME
 *
 * PLACE is a device DAX, a file, or `anonymous`. Each thread has its own part of SIZE. The tests are:
 *
 *     load    follows a chain through all cache lines in a random order, so that no load can begin early
 *     store   stores to each line of that chain, flushes it, and waits for that
 *     read    copies blocks of 64 KiB out
 *     write   copies such blocks in, and on a device makes them persistent
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <libpmem.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BLOCK (64 << 10)
#define HUGE_PAGE (2 << 20)
#define MOST_NODES 1024
/* The clock is read once for so many loads or stores. */
#define BATCH 4096

struct line {
	struct line *next;
	uint64_t stored[7];
};

struct worker {
	pthread_t thread;
	char *start;
	struct line *at;
	size_t offset;
	uint64_t operations;
	double began, ended;
	char buffer[BLOCK] __attribute__((aligned(4096)));
};

static size_t part;
static int is_device;
static double ramp, runtime;
static pthread_barrier_t ready;
static unsigned (*test)(struct worker *);

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static unsigned load(struct worker *own)
{
	struct line *at = own->at;

	for (int count = 0; count < BATCH; count++)
		at = at->next;
	own->at = at;
	return BATCH;
}

static unsigned store(struct worker *own)
{
	for (int count = 0; count < BATCH; count++) {
		struct line *line = own->at;

		own->at = line->next;
		line->stored[0] = count;
		pmem_persist(line, sizeof(*line));
		/* The flush's own fence would let the next load begin. */
		__sync_synchronize();
	}
	return BATCH;
}

static char *next_block(struct worker *own)
{
	own->offset = (own->offset + BLOCK) % part;
	return own->start + own->offset;
}

static unsigned copy_out(struct worker *own)
{
	memcpy(own->buffer, next_block(own), BLOCK);
	return 1;
}

static unsigned copy_in(struct worker *own)
{
	(is_device ? pmem_memcpy_persist : memcpy)(next_block(own), own->buffer, BLOCK);
	return 1;
}

/* Sattolo's shuffle leaves one cycle through all lines. */
static void link_lines(struct worker *own)
{
	struct line *lines = own->at = (struct line *)own->start;
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t at = 0; at < part / sizeof(*lines); at++)
		lines[at].next = &lines[at];
	for (size_t at = part / sizeof(*lines) - 1; at > 0; at--) {
		struct line *other = &lines[(size_t)(erand48(seed) * at)], *next = other->next;

		other->next = lines[at].next;
		lines[at].next = next;
	}
}

static void *work(void *given)
{
	struct worker *own = given;

	/* No page fault is to be timed. */
	if (test == load || test == store)
		link_lines(own);
	else
		for (size_t done = 0; done < part; done += BLOCK)
			test(own);
	pthread_barrier_wait(&ready);
	for (double end = now() + ramp; (own->began = now()) < end;)
		test(own);
	do
		own->operations += test(own);
	while ((own->ended = now()) < own->began + runtime);
	return NULL;
}

static char *map(const char *place, size_t size)
{
	struct stat status;
	char *start;
	int file;

	if (!strcmp(place, "anonymous")) {
		if (!(start = aligned_alloc(HUGE_PAGE, size)))
			err(1, "allocating %zu bytes", size);
		/* A device DAX has such pages too. A kernel without them refuses, and a load then includes more of the TLB. */
		madvise(start, size, MADV_HUGEPAGE);
		return start;
	}
	if ((file = open(place, O_RDWR)) < 0 || fstat(file, &status))
		err(1, "%s", place);
	is_device = S_ISCHR(status.st_mode);
	if ((start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
		err(1, "mapping %s", place);
	return start;
}

/* A device's pages belong to no node. */
static void print_pages(char *start, size_t size)
{
	static size_t counts[MOST_NODES + 1];
	size_t page = sysconf(_SC_PAGESIZE);
	const char *separator = "";
	void *addresses[HUGE_PAGE / 4096];
	int nodes[HUGE_PAGE / 4096], count = HUGE_PAGE / page;

	for (char *at = start; at < start + size; at += HUGE_PAGE) {
		for (int index = 0; index < count; index++)
			addresses[index] = at + index * page;
		if (syscall(SYS_move_pages, 0, count, addresses, NULL, nodes, 0))
			err(1, "move_pages");
		for (int index = 0; index < count; index++)
			counts[nodes[index] < 0 || is_device ? MOST_NODES : nodes[index]]++;
	}
	for (int node = 0; node < MOST_NODES; node++)
		if (counts[node]) {
			printf("%s\"%d\": %zu", separator, node, counts[node]);
			separator = ", ";
		}
	if (counts[MOST_NODES])
		printf("%s\"%s\": %zu", separator, is_device ? "device" : "no node", counts[MOST_NODES]);
}

int main(int count, char **word)
{
	static const char *names[] = { "load", "store", "read", "write" };
	static unsigned (*const tests[])(struct worker *) = { load, store, copy_out, copy_in };
	double started = now(), began = 0, ended = 0;
	size_t size, threads, operations = 0;
	struct worker *workers;
	char *start;

	for (int index = 0; count == 7 && index < 4; index++)
		test = strcmp(word[1], names[index]) ? test : tests[index];
	if (!test || !(threads = atol(word[4])) || !(part = (size = atol(word[3])) / threads) || part % HUGE_PAGE)
		errx(2, "Usage: load|store|read|write PLACE SIZE THREADS RAMP RUNTIME, with a multiple of 2 MiB for each thread");
	ramp = atof(word[5]);
	runtime = atof(word[6]);
	start = map(word[2], size);
	if (!(workers = aligned_alloc(4096, threads * sizeof(*workers))))
		err(1, "allocating");
	memset(workers, 0, threads * sizeof(*workers));
	pthread_barrier_init(&ready, NULL, threads);
	for (size_t at = 0; at < threads; at++) {
		workers[at].start = start + at * part;
		if (pthread_create(&workers[at].thread, NULL, work, &workers[at]))
			errx(1, "A thread cannot be started.");
	}
	for (size_t at = 0; at < threads; at++) {
		pthread_join(workers[at].thread, NULL);
		operations += workers[at].operations;
		began = !at || workers[at].began < began ? workers[at].began : began;
		ended = workers[at].ended > ended ? workers[at].ended : ended;
	}
	printf("{\"operations\": %zu, \"seconds\": %f, \"lead\": %f, \"pages\": {", operations, ended - began, began - started);
	print_pages(start, size);
	puts("}}");
	return fflush(stdout) != 0;
}
