#include "drill/sandbox/links.hpp"

#include <arpa/inet.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>

#include "servers/process/descriptor.hpp"

namespace outboxlab::drill::links {
namespace {

template <class Struct>
std::string bytes_in(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(unsigned short type, const std::string& payload) {
  std::string bytes = bytes_in(rtattr{static_cast<unsigned short>(sizeof(rtattr) + payload.size()), type}) + payload;
  bytes.resize(RTA_ALIGN(bytes.size()));
  return bytes;
}

void ask_kernel(std::uint16_t type, int flags, const std::string& body, const char* what) {
  const servers::descriptor kernel(
      servers::checked(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), what));
  const std::string request = bytes_in(nlmsghdr{static_cast<std::uint32_t>(sizeof(nlmsghdr) + body.size()), type,
                                                static_cast<std::uint16_t>(NLM_F_REQUEST | NLM_F_ACK | flags)}) +
                              body;
  struct {
    nlmsghdr header;
    nlmsgerr result;
  } answer{};
  servers::checked(::send(kernel.get(), request.data(), request.size(), 0), what);
  servers::checked(::recv(kernel.get(), &answer, sizeof answer, 0), what);
  if (answer.result.error != 0) {
    throw std::system_error(-answer.result.error, std::generic_category(), what);
  }
}

}  // namespace

void add_veth_pair(int near, int far, int far_namespace) {
  const auto device = [](int index) {
    return bytes_in(ifinfomsg{.ifi_index = index}) + attribute(IFLA_IFNAME, std::string("eth0") + '\0');
  };
  const std::string peer = attribute(VETH_INFO_PEER, device(far) + attribute(IFLA_NET_NS_FD, bytes_in(far_namespace)));
  ask_kernel(
      RTM_NEWLINK, NLM_F_CREATE,
      device(near) + attribute(IFLA_LINKINFO, attribute(IFLA_INFO_KIND, "veth") + attribute(IFLA_INFO_DATA, peer)),
      "making a veth device");
}

void bring_up(int device) {
  ask_kernel(RTM_SETLINK, 0, bytes_in(ifinfomsg{.ifi_index = device, .ifi_flags = IFF_UP, .ifi_change = IFF_UP}),
             "starting a network device");
}

void add_address(int device, const std::string& address, int prefix_length) {
  const ifaddrmsg header{.ifa_family = AF_INET,
                         .ifa_prefixlen = static_cast<std::uint8_t>(prefix_length),
                         .ifa_index = static_cast<std::uint32_t>(device)};
  ask_kernel(RTM_NEWADDR, NLM_F_CREATE, bytes_in(header) + attribute(IFA_LOCAL, bytes_in(::inet_addr(address.c_str()))),
             "adding an address");
}

}  // namespace outboxlab::drill::links
