#include "drill/sandbox/tracing/time_page.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <span>

#include "servers/process/descriptor.hpp"

// The code that replaces the vDSO's time functions. It is copied to the start of a page, right after the time page. Its
// first eight bytes receive the address of the real clock_gettime. 0xbf3 has one bit for each clock that is shifted.
asm(R"(
.pushsection .rodata
.intel_syntax noprefix
.globl outboxlab_stand_in, outboxlab_clock_gettime, outboxlab_gettimeofday, outboxlab_time, outboxlab_stand_in_end
.hidden outboxlab_stand_in, outboxlab_clock_gettime, outboxlab_gettimeofday, outboxlab_time, outboxlab_stand_in_end
outboxlab_stand_in:
.Lreal_function:
  .quad 0
outboxlab_clock_gettime:
.Lclock_gettime:
  endbr64
  push rdi; push rsi; push rsi
  call [rip + .Lreal_function]
  pop rsi; pop rsi; pop rdi
  test eax, eax; jnz .Lreturn
  cmp edi, 11; ja .Lreturn
  mov ecx, 0xbf3; bt ecx, edi; jnc .Lreturn
  mov rax, [rip + .Lreal_function - 4096]
  add rax, [rsi + 8]
  xor edx, edx; mov ecx, 1000000000; div rcx
  add [rsi], rax
  mov [rsi + 8], rdx
  xor eax, eax
.Lreturn:
  ret
outboxlab_gettimeofday:
  endbr64
  test rsi, rsi; jz .Lno_time_zone
  mov qword ptr [rsi], 0
.Lno_time_zone:
  xor eax, eax
  test rdi, rdi; jz .Lreturn
  push rdi; mov rsi, rdi; xor edi, edi
  call .Lclock_gettime
  pop rsi
  mov rax, [rsi + 8]
  xor edx, edx; mov ecx, 1000; div rcx
  mov [rsi + 8], rax
  xor eax, eax
  ret
outboxlab_time:
  endbr64
  push rdi; sub rsp, 16; mov rsi, rsp; xor edi, edi
  call .Lclock_gettime
  pop rax; pop rdi; pop rdi
  test rdi, rdi; jz .Lreturn
  mov [rdi], rax
  ret
outboxlab_stand_in_end:
.att_syntax
.popsection
)");

// NOLINTNEXTLINE(modernize-avoid-c-arrays): these are the labels above
extern "C" const char outboxlab_stand_in[], outboxlab_clock_gettime[], outboxlab_gettimeofday[], outboxlab_time[],
    outboxlab_stand_in_end[];

namespace outboxlab::drill::tracing {
namespace {

constexpr std::size_t page_size = 4096;

/// One of the vDSO's symbols for a time function. All three positions are relative to the start of their own code.
struct time_symbol {
  std::size_t value_field;
  std::size_t real_function;
  const char* replacement;
};

/// Reads the lab's own vDSO. Every 64-bit process has the same one.
std::vector<time_symbol> find_time_symbols() {
  const std::map<std::string_view, const char*> replacements{
      {"clock_gettime", outboxlab_clock_gettime}, {"gettimeofday", outboxlab_gettimeofday}, {"time", outboxlab_time}};
  std::vector<time_symbol> found;
  const auto* image = reinterpret_cast<const char*>(::getauxval(AT_SYSINFO_EHDR));  // NOLINT(performance-no-int-to-ptr)
  if (image == nullptr) {
    return found;
  }
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(image + header->e_shoff), header->e_shnum);
  const Elf64_Shdr& table = *std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  for (const Elf64_Sym& each :
       std::span(reinterpret_cast<const Elf64_Sym*>(image + table.sh_offset), table.sh_size / sizeof(Elf64_Sym))) {
    std::string_view name = image + sections[table.sh_link].sh_offset + each.st_name;
    name.remove_prefix(name.starts_with("__vdso_") ? 7 : 0);
    if (const auto known = replacements.find(name); known != replacements.end()) {
      const auto field = static_cast<std::size_t>(reinterpret_cast<const char*>(&each.st_value) - image);
      found.push_back({field, each.st_value, known->second});
    }
  }
  return found;
}

/// Finds the vDSO of a new process. Its stack holds a count, the arguments, the environment, and then the kernel's
/// auxiliary vector. Returns 0 if the process has no vDSO.
address vdso_of(const tracee& process) {
  address at = process.stack() + 8 * (process.read(process.stack()) + 2);
  const auto is_end = [](std::uint64_t word) { return word == 0 || word == ~std::uint64_t{0}; };
  while (!is_end(process.read(at))) {
    at += 8;
  }
  for (at += 8; !is_end(process.read(at)); at += 16) {
    if (process.read(at) == AT_SYSINFO_EHDR) {
      return process.read(at + 8);
    }
  }
  return 0;
}

}  // namespace

bool is_shifted_clock(std::uint64_t id) {
  return static_cast<std::uint32_t>(id) <= 11 && (0xbf3U >> (id & 15) & 1) != 0;
}

time_page::time_page() : path_(folder_.write("time", std::string(page_size, '\0'))) {
  const servers::descriptor file(servers::checked(::open(path_.c_str(), O_RDWR | O_CLOEXEC), "open"));
  void* page = ::mmap(nullptr, page_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  servers::checked(page == MAP_FAILED ? -1 : 0, "mmap");  // NOLINT(performance-no-int-to-ptr)
  offset_ = new (page) std::atomic<std::int64_t>(0);
}

time_page::~time_page() { ::munmap(offset_, page_size); }

nanoseconds time_page::time_of(clockid_t id) const {
  timespec real{};
  ::clock_gettime(id, &real);
  return std::chrono::seconds(real.tv_sec) + nanoseconds(real.tv_nsec) + offset();
}

void time_page::advance(nanoseconds by) {
  offset_->fetch_add(by.count());
  jumps_.emplace_back(std::chrono::system_clock::now().time_since_epoch(), offset());
}

nanoseconds time_page::offset_at(nanoseconds real_time) const {
  const auto later = std::ranges::upper_bound(jumps_, real_time, {}, &decltype(jumps_)::value_type::first);
  return later == jumps_.begin() ? nanoseconds() : std::prev(later)->second;
}

std::optional<address> time_page::install(tracee& process) const {
  static const std::vector<time_symbol> symbols = find_time_symbols();
  process.finish_call();
  const address vdso = process.is_64_bit() ? vdso_of(process) : 0;
  if (vdso == 0 || symbols.empty()) {
    return std::nullopt;
  }
  const auto call = [&process](long number, const std::array<std::uint64_t, 6>& arguments) {
    return static_cast<std::uint64_t>(process.run_call(number, arguments));
  };
  // Map two pages. The first holds the file's path until the file itself is mapped there. The second holds the code.
  const address data = call(SYS_mmap, {0, 2 * page_size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, ~0UL, 0});
  const address code = data + page_size;
  process.write_bytes(data, path_);
  process.write_bytes(code, {outboxlab_stand_in, outboxlab_stand_in_end});
  const std::uint64_t file = call(SYS_open, {data, O_RDONLY});
  bool is_installed = call(SYS_mmap, {data, page_size, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0}) == data;
  call(SYS_close, {file});
  for (const time_symbol& each : symbols) {
    const auto position = static_cast<std::size_t>(each.replacement - outboxlab_stand_in);
    is_installed = is_installed && process.write(vdso + each.value_field, code + position - vdso) &&
                   (each.replacement != +outboxlab_clock_gettime || process.write(code, vdso + each.real_function));
  }
  return is_installed ? std::optional(vdso) : std::nullopt;
}

}  // namespace outboxlab::drill::tracing
