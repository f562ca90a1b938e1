#include "port_memory.hpp"

#include <vector>

namespace pinion::runtime {

PortMemory::PortMemory(const cl::Context& context, const cl::CommandQueue& queue,
                       const cl::CommandQueue* copy_queue, std::size_t bytes)
    : queue_(queue),
      copy_queue_(copy_queue),
      pinned_(cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)) {
  if (copy_queue_ != nullptr) staging_.emplace(cl::Buffer(context, CL_MEM_READ_WRITE, bytes));
  host_ = {static_cast<std::byte*>(
               queue_.enqueueMapBuffer(*pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)),
           bytes};
}

PortMemory::~PortMemory() {
  if (copy_queue_ != nullptr) clFinish((*copy_queue_)());
  clEnqueueUnmapMemObject(queue_(), (*pinned_)(), host_.data(), 0, nullptr, nullptr);
  clFinish(queue_());
}

std::span<std::byte> PortMemory::host() {
  if (transfer_) (*transfer_)->wait();
  transfer_.reset();
  return host_;
}

// A command may wait for another queue's only if that queue has been flushed.

void PortMemory::send(const cl::Buffer& field) {
  std::vector<cl::Event> written(1);
  if (staging_) {
    std::vector<cl::Event> earlier;
    if (staging_read_) earlier.push_back(**staging_read_);
    copy_queue_->enqueueWriteBuffer(**staging_, CL_FALSE, 0, host_.size(), host_.data(), &earlier,
                                    written.data());
    copy_queue_->flush();
    cl::Event copied;
    queue_.enqueueCopyBuffer(**staging_, field, 0, 0, host_.size(), &written, &copied);
    staging_read_.emplace(std::move(copied));
  } else {
    queue_.enqueueWriteBuffer(field, CL_FALSE, 0, host_.size(), host_.data(), nullptr, written.data());
  }
  transfer_.emplace(std::move(written[0]));
  queue_.flush();
}

void PortMemory::receive(const cl::Buffer& field) {
  host();  // The last transfer must have left the staging buffer.
  cl::Event read;
  if (staging_) {
    std::vector<cl::Event> copied(1);
    queue_.enqueueCopyBuffer(field, **staging_, 0, 0, host_.size(), nullptr, copied.data());
    queue_.flush();
    copy_queue_->enqueueReadBuffer(**staging_, CL_FALSE, 0, host_.size(), host_.data(), &copied, &read);
    copy_queue_->flush();
  } else {
    queue_.enqueueReadBuffer(field, CL_FALSE, 0, host_.size(), host_.data(), nullptr, &read);
    queue_.flush();
  }
  transfer_.emplace(std::move(read));
}

}  // namespace pinion::runtime
