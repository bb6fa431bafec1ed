/*
 * Times durable replicated writes as pmembench's rpmem_persist does with mem-mode=seq-wrap, persist-relaxed=true and
 * no-memset=false: each operation fills the next block of the local copy, and persists it on the target.
 *
 *     rpmem-persist write LOCAL SIZE BLOCK RAMP RUNTIME STAMP [TARGET POOLSET]
 *     rpmem-persist sum DEVICE LENGTH
 *
 * LOCAL is a device DAX, or `dram`. Without a target only the local part is timed. `sum` prints the checksum that
 * `write` reports of its copy. Both print JSON.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <librpmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* A device DAX is mapped in pages of this size. The data begin after the first. */
#define PAGE ((size_t)2 << 20)
/* A time is kept to its highest 7 bits, which is within 1%. */
#define BITS 7

static uint64_t bins[64][1 << BITS];

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static size_t mapped_size(size_t data)
{
	return PAGE + (data + PAGE - 1) / PAGE * PAGE;
}

static char *map(const char *device, size_t data, int writable)
{
	int in_dram = !strcmp(device, "dram");
	int file = in_dram ? -1 : open(device, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
	int flags = MAP_SHARED | (in_dram ? MAP_ANONYMOUS : 0);
	char *start;

	if (!in_dram && file < 0)
		err(1, "%s", device);
	start = mmap(NULL, mapped_size(data), PROT_READ | (writable ? PROT_WRITE : 0), flags, file, 0);
	if (start == MAP_FAILED)
		err(1, "mapping %s", device);
	return start;
}

static uint64_t checksum(const char *data, size_t length)
{
	uint64_t sum = length, word;

	for (size_t at = 0; at + sizeof(word) <= length; at += sizeof(word)) {
		memcpy(&word, data + at, sizeof(word));
		sum = ((sum << 7 | sum >> 57) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	}
	return sum;
}

static void count(uint64_t nanoseconds)
{
	int shift = nanoseconds >> BITS ? 64 - __builtin_clzll(nanoseconds) - BITS : 0;

	bins[shift][nanoseconds >> shift]++;
}

static void print_bins(void)
{
	const char *separator = "";

	for (int shift = 0; shift < 64 - BITS; shift++)
		for (uint64_t top = 0; top < 1 << BITS; top++)
			if (bins[shift][top]) {
				uint64_t middle = (top << shift) + (UINT64_C(1) << shift) / 2;

				printf("%s\"%" PRIu64 "\": %" PRIu64, separator, middle, bins[shift][top]);
				separator = ", ";
			}
}

static void write_blocks(char **word, int replicated)
{
	size_t block = strtoull(word[2], NULL, 10), size = strtoull(word[1], NULL, 10), blocks, written;
	uint64_t stamp = strtoull(word[5], NULL, 16), done = 0, timed = 0, first = 0, ramp_end, runtime, before, after;
	unsigned lanes = 1;
	RPMEMpool *pool = NULL;
	char *start;

	if (block < sizeof(stamp) || block % sizeof(stamp) || block > size)
		errx(2, "A block must be a multiple of 8 bytes, and fit the size.");
	blocks = size / block;
	start = map(word[0], size, 1);
	/* No page fault is to be timed. */
	for (size_t at = 0; at < mapped_size(size); at += 4096)
		start[at] = 0;
	if (replicated && !(pool = rpmem_create(word[6], word[7], start, mapped_size(size), &lanes, NULL)))
		errx(1, "rpmem_create: %s", rpmem_errormsg());

	runtime = 1e9 * atof(word[4]);
	before = now();
	ramp_end = before + 1e9 * atof(word[3]);
	do {
		size_t offset = PAGE + done % blocks * block;
		/* So that neither an earlier run's data nor an earlier pass's can pass for these. */
		uint64_t mark = stamp + done++;

		memset(start + offset, (int)mark, block);
		memcpy(start + offset, &mark, sizeof(mark));
		if (pool && rpmem_persist(pool, offset, block, 0, RPMEM_PERSIST_RELAXED))
			errx(1, "rpmem_persist: %s", rpmem_errormsg());
		after = now();
		if (before >= ramp_end) {
			first = timed++ ? first : before;
			count(after - before);
		}
		before = after;
	} while (!timed || after - first < runtime);
	if (pool && rpmem_close(pool))
		errx(1, "rpmem_close: %s", rpmem_errormsg());

	written = (done < blocks ? done : blocks) * block;
	printf("{\"operations\": %" PRIu64 ", \"nanoseconds\": %" PRIu64 ", \"written\": %zu, ", timed, after - first, written);
	printf("\"checksum\": \"%016" PRIx64 "\", \"bins\": {", checksum(start + PAGE, written));
	print_bins();
	puts("}}");
}

int main(int count, char **word)
{
	if ((count == 8 || count == 10) && !strcmp(word[1], "write")) {
		write_blocks(word + 2, count == 10);
	} else if (count == 4 && !strcmp(word[1], "sum")) {
		size_t length = strtoull(word[3], NULL, 10);

		printf("{\"checksum\": \"%016" PRIx64 "\"}\n", checksum(map(word[2], length, 0) + PAGE, length));
	} else {
		errx(2, "Usage: write LOCAL SIZE BLOCK RAMP RUNTIME STAMP [TARGET POOLSET] | sum DEVICE LENGTH");
	}
	return fflush(stdout) != 0;
}
