// Hands out the ids by which a scene's parts are known.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "rayloom/device/host_memory.h"
#include "rayloom/math/scalar.h"
#include "rayloom/util/error.h"

namespace rayloom {

/// Values by id. An id stays the same until it is removed, and may be given out again after that.
template <class Id, class Value> class Slots {
public:
    /// `what` names a value in errors.
    explicit Slots(const char* what) : what_(what) {}

    void reserveMore(size_t count) { reserveAtLeast(values_, size() + count); }

    Id add(Value value) {
        if (free_.empty()) {
            free_.push_back(end());
            values_.emplace_back();
            live_.push_back(false);
        }
        const uint32_t index = free_.back();
        free_.pop_back();
        values_[index] = std::move(value);
        live_[index] = true;
        return Id{index};
    }

    void remove(Id id) {
        (*this)[id] = {};
        live_[indexOf(id)] = false;
        free_.push_back(indexOf(id));
    }

    bool contains(Id id) const { return indexOf(id) < end() && live_[indexOf(id)]; }

    void require(Id id) const {
        if (!contains(id)) throw BadArgument("the scene has no {} with id {}", what_, indexOf(id));
    }

    const Value& operator[](Id id) const {
        require(id);
        return values_[indexOf(id)];
    }
    Value& operator[](Id id) {
        require(id);
        return values_[indexOf(id)];
    }

    /// Calls `visit(id, value)` in order of id.
    template <class Visit> void forEach(const Visit& visit) const {
        for (uint32_t index = 0; index < end(); ++index) {
            if (live_[index]) visit(Id{index}, values_[index]);
        }
    }

    uint32_t size() const { return end() - static_cast<uint32_t>(free_.size()); }
    /// Every id is below this.
    uint32_t end() const { return static_cast<uint32_t>(values_.size()); }

private:
    const char* what_;
    HostVector<Value> values_;
    std::vector<bool> live_;
    std::vector<uint32_t> free_;
};

/// One id for each distinct key, kept for as long as anything holds it.
template <class Id> class SharedIds {
public:
    explicit SharedIds(const char* what) : entries_(what) {}

    /// Takes a hold on the key's id. If it is new, `create(id)` is called first.
    template <class Create> Id acquire(const std::string& key, const Create& create) {
        if (const auto known = ids_.find(key); known != ids_.end()) return hold(known->second);
        const Id id = entries_.add({key, 1});
        try {
            create(id);
        } catch (...) {
            entries_.remove(id);
            throw;
        }
        return ids_[key] = id;
    }

    Id hold(Id id) {
        ++entries_[id].holds;
        return id;
    }

    /// Returns whether that was the last hold.
    bool release(Id id) {
        if (--entries_[id].holds > 0) return false;
        ids_.erase(entries_[id].key);
        entries_.remove(id);
        return true;
    }

    bool contains(const std::string& key) const { return ids_.contains(key); }
    void require(Id id) const { entries_.require(id); }
    uint32_t size() const { return entries_.size(); }

private:
    struct Entry {
        std::string key;
        size_t holds = 0;
    };

    Slots<Id, Entry> entries_;
    std::unordered_map<std::string, Id> ids_;
};

}  // namespace rayloom
