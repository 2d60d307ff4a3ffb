#include "itk/factory.hpp"

#include <itkVersion.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "clvox/itk/detail/offer.hpp"
#include "clvox/itk/factories.hpp"
#include "itk/fallback.hpp"
#include "itk/ledger.hpp"

namespace clvox_itk::detail {
namespace {

thread_local int stock_only_depth = 0;

struct Offers {
  std::mutex mutex;  ///< Also guards the members of every Factory.
  Overrides all;
};

// Never destroyed, since the offers are statics.
Offers& offers() {
  static auto* const one = new Offers;
  return *one;
}

class Factory : public itk::ObjectFactoryBase {
 public:
  const char* GetNameOfClass() const override { return "ClvoxFactory"; }
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "clvox's filters, in place of ITK's"; }

  Overrides overrides;
  bool takes_offers{};

 protected:
  // Every New() of the process asks, so this is where the filters that clvox lacks can be seen.
  itk::LightObject::Pointer CreateObject(const char* name) override {
    const auto has = [name](const char* word) { return std::strstr(name, word) != nullptr; };
    if (stock_only_depth > 0 || !(has("Filter") || has("Metricv4"))) return nullptr;
    const Create create = find(name);
    if (create == nullptr) {
      if (has("Filter")) record_not_covered(name);
      return nullptr;
    }
    // The application's own factories come first, even those that were registered after this one.
    const StockOnly stock_only;
    itk::LightObject::Pointer object = CreateInstance(name);
    if (object.IsNull()) object = create();
    object->UnRegister();  // Either way it has come with a reference of its own.
    return object;
  }

 private:
  Create find(std::string_view name) const {
    const std::scoped_lock lock(offers().mutex);
    if (const auto found = overrides.find(name); found != overrides.end()) return found->second;
    const auto offered = offers().all.find(name);
    return takes_offers && offered != offers().all.end() ? offered->second : nullptr;
  }
};

std::mutex registration_mutex;

// ITK's list owns it, and the application may empty that list.
Factory* registered_factory() {
  for (itk::ObjectFactoryBase* factory : itk::ObjectFactoryBase::GetRegisteredFactories()) {
    if (auto* ours = dynamic_cast<Factory*>(factory)) return ours;
  }
  return nullptr;
}

/// Calls `change` with the factory, which is first registered if need be.
template <class Change>
void change_factory(const Change& change) {
  if (environment_says("off")) return;
  const std::scoped_lock registering(registration_mutex);
  itk::SmartPointer<Factory> factory = registered_factory();
  if (factory.IsNull()) {
    factory = new Factory;
    factory->UnRegister();
    itk::ObjectFactoryBase::RegisterFactory(factory);
  }
  const std::scoped_lock lock(offers().mutex);
  change(*factory);
}

}  // namespace

StockOnly::StockOnly() { ++stock_only_depth; }

StockOnly::~StockOnly() { --stock_only_depth; }

Offer::Offer(const std::type_info& stock, Create create) : name_(stock.name()), create_(create) {
  const std::scoped_lock lock(offers().mutex);
  offers().all.emplace(name_, create_);
}

// Each shared library of a program may offer the class, and may be unloaded.
Offer::~Offer() {
  const std::scoped_lock lock(offers().mutex);
  const auto [first, end] = offers().all.equal_range(name_);
  const auto own = std::find_if(first, end, [this](const auto& offer) { return offer.second == create_; });
  if (own != end) offers().all.erase(own);
}

itk::ObjectFactoryBase* new_factory(Overrides overrides) {
  auto* const factory = new Factory;
  if (!environment_says("off")) factory->overrides = std::move(overrides);
  return factory;
}

void register_offers() {
  change_factory([](Factory& factory) { factory.takes_offers = true; });
}

void add_override(const std::type_info& stock, Create create) {
  change_factory([&](Factory& factory) {
    if (!factory.overrides.contains(stock.name())) factory.overrides.emplace(stock.name(), create);
  });
}

}  // namespace clvox_itk::detail

void clvox_itk::unregister_factories() {
  const std::scoped_lock lock(detail::registration_mutex);
  if (auto* factory = detail::registered_factory()) itk::ObjectFactoryBase::UnRegisterFactory(factory);
}
