#pragma once

#include <itkObjectFactoryBase.h>

#include <string_view>
#include <unordered_map>

namespace clvox_itk::detail {

/// Gives a new object with one reference.
using Create = itk::LightObject* (*)();
/// By the names that typeid gives ITK's classes.
using Overrides = std::unordered_multimap<std::string_view, Create>;

/// A factory of just these overrides, with one reference. It is not registered.
itk::ObjectFactoryBase* new_factory(Overrides overrides);

/// Makes the registered factory cover every Offer, present and future.
void register_offers();

/// While one lives, New() gives this thread ITK's own classes. The filters inside a composite that is left to ITK are
/// ITK's too, so that its numbers are.
class StockOnly {
 public:
  StockOnly();
  StockOnly(const StockOnly&) = delete;
  StockOnly& operator=(const StockOnly&) = delete;
  ~StockOnly();
};

}  // namespace clvox_itk::detail
