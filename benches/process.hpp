// What this process uses, on Linux.
#ifndef BENCH_PROCESS_HPP
#define BENCH_PROCESS_HPP

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

inline long process_status(const std::string &key) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != key) {
    }
    long value = 0;
    status >> value;
    return value;
}

inline double cpu_seconds() {
    timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

inline long peak_megabytes() { return process_status("VmHWM:") * 1024 / 1000000; }

// `converse` gives the number of events that it has read.
template <class Converse>
double median_cpu_per_event(const char *name, Converse converse) {
    std::vector<double> nanoseconds;
    size_t events = 0;
    for (int run = 0; run < 5; run++) {
        const double before = cpu_seconds();
        events = converse();
        nanoseconds.push_back((cpu_seconds() - before) * 1e9 / static_cast<double>(events));
    }
    std::sort(nanoseconds.begin(), nanoseconds.end());
    std::printf("%-22s %zu events, %.0f ns of CPU each\n", name, events, nanoseconds[2]);
    return nanoseconds[2];
}

#endif
